#include "fuzzers/campaign/folder.h"

#include "support/files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace wavecheck {
namespace {

namespace fs = llvm::sys::fs;

constexpr const char* shelfNames[] = {"corpus", "pending", "known", "differences", "samples"};
constexpr const char* markerName = "/campaign.txt";
constexpr llvm::StringLiteral formatName = "wavecheck-campaign ";

void forEachFile(const std::string& folder, llvm::StringRef suffix,
                 llvm::function_ref<void(const std::string&)> visit) {
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
    if (llvm::StringRef(entry->path()).ends_with(suffix))
      visit(entry->path());
}

} // namespace

CampaignFolder::CampaignFolder(std::string path) : path_(std::move(path)) {
  makeFolder(path_);
  const std::string marker = path_ + markerName;
  const std::string format = formatName.str() + std::to_string(formatVersion);
  if (!fs::exists(marker))
    writeFile(marker, format + "\n");
  else if (llvm::StringRef(readFile(marker)).trim() != format)
    throw InputError(marker + ":1: not a format that this wavecheck reads; it expects '" + format + "'");
  for (const char* shelf : shelfNames)
    makeFolder(path_ + "/" + shelf);
}

bool CampaignFolder::isAt(const std::string& path) { return fs::exists(path + markerName); }

std::string CampaignFolder::pathOf(Shelf shelf, std::string_view name) const {
  return path_ + "/" + shelfNames[static_cast<int>(shelf)] + "/" + std::string(name) + ".ll";
}

size_t CampaignFolder::forEach(Shelf shelf, llvm::function_ref<void(const std::string&)> visit) const {
  size_t count = 0;
  forEachFile(path_ + "/" + shelfNames[static_cast<int>(shelf)], ".ll", [&](const std::string& path) {
    ++count;
    visit(llvm::sys::path::stem(path).str());
  });
  return count;
}

std::vector<std::string> CampaignFolder::list(Shelf shelf) const {
  std::vector<std::string> names;
  forEach(shelf, [&](const std::string& name) { names.push_back(name); });
  llvm::sort(names);
  return names;
}

bool CampaignFolder::has(Shelf shelf, std::string_view name) const { return fs::exists(pathOf(shelf, name)); }

std::optional<FuzzInput> CampaignFolder::read(Shelf shelf, std::string_view name) const {
  try {
    return FuzzInput::read(readFile(pathOf(shelf, name)));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void CampaignFolder::write(Shelf shelf, std::string_view name, const FuzzInput& input) const {
  writeFile(pathOf(shelf, name), input.text());
}

void CampaignFolder::remove(Shelf shelf, std::string_view name) const {
  if (const std::error_code error = fs::remove(pathOf(shelf, name)))
    throw FileError(pathOf(shelf, name), error.message());
}

void CampaignFolder::sweep() const {
  const auto longAgo = std::chrono::system_clock::now() - std::chrono::hours(1);
  for (const char* shelf : shelfNames)
    forEachFile(path_ + "/" + shelf, ".tmp", [&](const std::string& path) {
      if (fs::file_status status; !fs::status(path, status) && status.getLastModificationTime() < longAgo)
        std::ignore = fs::remove(path);
    });
}

size_t CampaignFolder::minimizeCorpus() const {
  struct Entry {
    std::string name;
    std::string stamp;
    size_t size;
    std::vector<Feature> features;
  };
  std::vector<Entry> entries;
  for (const std::string& name : list(Shelf::Corpus))
    if (const std::optional<FuzzInput> input = read(Shelf::Corpus, name)) {
      const std::string stamp = input->note("compiler");
      if (std::optional<std::vector<Feature>> features = recordedFeatures(*input, stamp))
        entries.push_back({name, stamp, input->ir.size(), std::move(*features)});
    }
  llvm::sort(entries, [](const Entry& left, const Entry& right) { return left.size > right.size; });

  // Largest first, drop each entry that is not the last to have some feature.
  std::map<std::string, std::vector<unsigned>> holders;
  for (const Entry& entry : entries) {
    std::vector<unsigned>& counts = holders.try_emplace(entry.stamp, featureSlots).first->second;
    for (const Feature feature : entry.features)
      ++counts[feature];
  }
  for (const Entry& entry : entries) {
    std::vector<unsigned>& counts = holders[entry.stamp];
    if (llvm::any_of(entry.features, [&](Feature feature) { return counts[feature] == 1; }))
      continue;
    for (const Feature feature : entry.features)
      --counts[feature];
    remove(Shelf::Corpus, entry.name);
  }
  return list(Shelf::Corpus).size();
}

void recordFeatures(FuzzInput& entry, std::string_view stamp, const std::vector<Feature>& features) {
  entry.notes["compiler"] = stamp;
  entry.notes["features"] =
      llvm::join(llvm::map_range(features, [](Feature each) { return llvm::utohexstr(each, true); }), " ");
}

std::optional<std::vector<Feature>> recordedFeatures(const FuzzInput& entry, std::string_view stamp) {
  if (entry.note("compiler") != stamp)
    return std::nullopt;
  std::vector<Feature> features;
  const std::string words = entry.note("features");
  for (const llvm::StringRef word : llvm::split(words, ' '))
    if (word.getAsInteger(16, features.emplace_back()) || features.back() >= featureSlots)
      return std::nullopt;
  return features;
}

} // namespace wavecheck
