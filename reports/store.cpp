#include "reports/store.h"

#include "process/descriptor.h"
#include "reports/blame.h"
#include "reports/causes/cause.h"
#include "reports/causes/symptom.h"
#include "reports/draft.h"
#include "reports/finding_json.h"
#include "reports/pass_names.h"
#include "reports/title.h"
#include "support/files.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include <ctime>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace wavecheck {
namespace {

namespace fs = llvm::sys::fs;

/// How often one machine has met a finding. Each machine writes only its own file, so none needs a lock
/// that spans machines.
struct Sightings {
  uint64_t count = 0;
  int64_t last = 0;
};

bool fromJSON(const llvm::json::Value& json, Sightings& sightings, llvm::json::Path path) {
  llvm::json::ObjectMapper fields(json, path);
  return fields && fields.map("count", sightings.count) && fields.map("last", sightings.last);
}

template <typename T>
T loadJson(const std::string& path) {
  return parseJson<T>(readFile(path), path);
}

/// Nothing if the file is damaged, which is then noted.
template <typename T>
std::optional<T> loadIfWhole(const std::string& path, std::vector<std::string>& damage) try {
  return loadJson<T>(path);
} catch (const InputError& error) {
  damage.emplace_back(error.what());
  return std::nullopt;
}

void saveJson(const std::string& path, const llvm::json::Value& value) {
  writeFile(path, printJson(value, 1) + "\n");
}

std::string fileNameFor(llvm::StringRef text) {
  return llvm::utohexstr(llvm::xxh3_64bits(text), /*LowerCase=*/true, 16);
}

std::string machineName() {
  char name[256] = {};
  gethostname(name, sizeof name - 1);
  return fileNameFor(name);
}

/// What a folder holds whose name ends in `suffix`, in order. Hidden entries are unfinished.
std::vector<std::string> entriesOf(const std::string& folder, llvm::StringRef suffix = "") {
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error))
    if (llvm::StringRef name = llvm::sys::path::filename(entry->path());
        !name.starts_with('.') && name.ends_with(suffix))
      paths.push_back(entry->path());
  llvm::sort(paths);
  return paths;
}

bool isFinding(const std::string& folder) { return fs::exists(folder + "/finding.json"); }

std::vector<std::string> findingsIn(const std::string& folder) {
  std::vector<std::string> folders = entriesOf(folder);
  std::erase_if(folders, std::not_fn(isFinding));
  return folders;
}

/// What is made from the rest. finding.json comes last, since it makes the folder a finding.
void writeTexts(const std::string& folder, const Finding& finding) {
  writeFile(folder + "/test.ll", litTest(finding));
  writeFile(folder + "/issue.md", issueDraft(finding));
  saveJson(folder + "/finding.json", finding);
}

void writeFinding(const std::string& folder, const Finding& finding) {
  writeFile(folder + "/original.ll", finding.original.ir);
  writeFile(folder + "/reduced.ll", finding.reduced.ir);
  if (!finding.assembly.empty())
    writeFile(folder + "/reduced.s", finding.assembly);
  writeTexts(folder, finding);
}

/// Whether finding.json was cut short. One of another version is whole, and must not be replaced.
bool isCutShort(const std::string& folder) {
  return isFinding(folder) &&
         !llvm::expectedToOptional(llvm::json::parse(readFile(folder + "/finding.json")));
}

} // namespace

std::vector<std::string> FindingStore::findingsOf(std::string_view cause) const {
  std::vector<std::string> ids;
  for (const std::string& path : entriesOf(directory_ + "/causes/" + std::string(cause)))
    if (const llvm::StringRef id = llvm::sys::path::filename(path); has(id))
      ids.push_back(id.str());
  return ids;
}

std::string FindingStore::folderOf(std::string_view id) const {
  return directory_ + "/findings/" + std::string(id);
}

bool FindingStore::has(std::string_view id) const { return isFinding(folderOf(id)); }

std::vector<std::string> FindingStore::folders() const { return findingsIn(directory_ + "/findings"); }

bool FindingStore::insert(const Finding& finding) const {
  if (!finding.cause.empty()) {
    const std::string index = directory_ + "/causes/" + finding.cause;
    makeFolder(index);
    writeFile(index + "/" + finding.id, "");
  }
  if (isCutShort(folderOf(finding.id))) {
    writeFinding(folderOf(finding.id), finding);
    return true;
  }
  std::string unfinished = folderOf("." + finding.id + "-" + machineName() + "-" + std::to_string(getpid()));
  makeFolder(unfinished);
  llvm::scope_exit removeLeftovers([&] { std::ignore = fs::remove_directories(unfinished); });
  writeFinding(unfinished, finding);
  std::error_code error = fs::rename(unfinished, folderOf(finding.id));
  if (error && !has(finding.id))
    throw FileError(folderOf(finding.id), error.message());
  return !error;
}

void FindingStore::countSightings(std::string_view id, uint64_t count) const {
  if (!has(id))
    return;
  std::string folder = folderOf(id) + "/sightings";
  makeFolder(folder);
  Descriptor lock(open(folder.c_str(), O_RDONLY | O_CLOEXEC), "open");
  flock(lock.number(), LOCK_EX);
  std::string path = folder + "/" + machineName() + ".json";
  std::vector<std::string> damage;
  const Sightings before = loadIfWhole<Sightings>(path, damage).value_or(Sightings());
  saveJson(path, llvm::json::Object{{"count", before.count + count}, {"last", std::time(nullptr)}});
}

void FindingStore::recordProgress(const RunProgress& progress) const {
  makeFolder(directory_ + "/progress");
  std::string path = directory_ + "/progress/" + fileNameFor(progress.run) + ".jsonl";
  int file = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (file < 0 || !Descriptor(file, "open").write(printJson(progress) + "\n"))
    throw FileError(path, llvm::errnoAsErrorCode().message());
}

std::vector<RunProgress> FindingStore::progress() const {
  std::vector<RunProgress> points;
  for (const std::string& path : entriesOf(directory_ + "/progress", ".jsonl")) {
    std::string text = readFile(path);
    for (llvm::StringRef line : llvm::split(text, '\n'))
      // A run that was killed, or met a full disk, may have left half a line.
      if (std::optional<RunProgress> point = llvm::expectedToOptional(llvm::json::parse<RunProgress>(line)))
        points.push_back(*point);
  }
  return points;
}

Finding loadFinding(const std::string& folder) {
  auto finding = loadJson<Finding>(folder + "/finding.json");
  finding.folder = folder;
  if (finding.result.counterexample)
    restoreElements(*finding.result.counterexample);
  finding.original.ir = readFile(folder + "/original.ll");
  finding.reduced.ir = readFile(folder + "/reduced.ll");
  if (fs::exists(folder + "/reduced.s"))
    finding.assembly = readFile(folder + "/reduced.s");
  if (fs::exists(folder + "/mark.json"))
    finding.mark = loadIfWhole<Mark>(folder + "/mark.json", finding.damage).value_or(Mark());
  finding.lastSeen = finding.firstSeen;
  for (const std::string& path : entriesOf(folder + "/sightings", ".json")) {
    const Sightings sightings = loadIfWhole<Sightings>(path, finding.damage).value_or(Sightings());
    finding.count += sightings.count;
    finding.lastSeen = std::max(finding.lastSeen, sightings.last);
  }
  finding.count = std::max<uint64_t>(finding.count, 1);
  // This version may know a cause that the one which stored it did not.
  if (const KnownCause* known = findKnownCause(finding.cause) ? nullptr : recogniseStored(finding))
    finding.cause = known->name;
  if (finding.cause.empty())
    finding.cause = finding.id;
  return finding;
}

void redraft(Finding& finding) {
  finding.blame.pass = passFlag(finding.blame.pass);
  if (finding.result.counterexample)
    finding.blame.machineInstruction = firstHolderOfWrongValue(*finding.result.counterexample);
  finding.title = titleOf(finding);
  writeTexts(finding.folder, finding);
}

std::vector<std::string> findFindings(const std::string& path) {
  if (llvm::sys::path::filename(path) == "finding.json" && fs::exists(path))
    return {path == "finding.json" ? "." : llvm::sys::path::parent_path(path).str()};
  if (!fs::is_directory(path))
    throw FileError(path, "no such folder");
  if (isFinding(path))
    return {path};
  return findingsIn(
      fs::is_directory(path + "/findings") ? llvm::StringRef(path).rtrim('/').str() + "/findings" : path);
}

void markFinding(const std::string& folder, Mark mark) {
  if (!isFinding(folder))
    throw FileError(folder, "not a finding's folder");
  mark.time = std::time(nullptr);
  saveJson(folder + "/mark.json", mark);
}

} // namespace wavecheck
