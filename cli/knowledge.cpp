#include "cli/knowledge.h"

#include "cli/arguments.h"
#include "support/errors.h"
#include "support/files.h"

#include <llvm/ADT/StringExtras.h>

namespace wavecheck {
namespace {

constexpr Option knowledgeOptions[] = {
    {"arg", "NAME=VALUES", "Fix or bound an argument: n=64, n=1..100 or n=2,4,8; may be repeated"},
    {"buffer", "NAME=BYTES", "The size of the buffer that a pointer argument points to"},
    {"contents", "NAME=VALUES", "Its elements: a range, a list that repeats, or @FILE for raw bytes"},
    {"group-size", "X[,Y[,Z]]", "The work-items in a work-group"},
    {"groups", "X[,Y[,Z]]", "The work-groups in the launch"},
    {"dynamic-lds", "BYTES", "The LDS that the launch adds to a kernel's own"}};

constexpr uint64_t mostLds = 160 << 10;

uint64_t readCount(llvm::StringRef text, uint64_t least, uint64_t most) {
  uint64_t count = 0;
  if (text.trim().getAsInteger(text.contains_insensitive('x') ? 0 : 10, count) || count < least ||
      count > most)
    throw InputError("'" + text.str() + "' is not a number from " + std::to_string(least) + " to " +
                     std::to_string(most));
  return count;
}

Axes readAxes(llvm::StringRef text, uint64_t most) {
  Axes axes{1, 1, 1};
  if (text.count(',') >= axes.size())
    throw InputError("expected at most three numbers");
  for (const auto [axis, word] : llvm::enumerate(llvm::to_vector(llvm::split(text, ','))))
    axes[axis] = readCount(word, 1, most);
  return axes;
}

void readNamed(std::string_view option, llvm::StringRef text, Knowledge& knowledge) {
  auto [name, value] = text.split('=');
  name.consume_front("%");
  if (name.empty() || value.empty())
    throw InputError("expected an argument's name or position, '=' and a value");
  if (option == "arg") {
    knowledge.arguments.insert_or_assign(name.str(), Values(value));
    return;
  }
  if (name.contains('['))
    throw InputError("a buffer is that of a whole argument");
  KnownBuffer& buffer = knowledge.buffers[name.str()];
  if (option == "buffer") {
    buffer.bytes = readCount(value, 0, uint64_t{1} << 35);
  } else if (value.consume_front("@")) {
    buffer.values.reset();
    buffer.file = readFile(value.str());
  } else {
    buffer.file.reset();
    buffer.values.emplace(value);
  }
}

void readOption(std::string_view option, llvm::StringRef text, Knowledge& knowledge) {
  if (option == "group-size") {
    knowledge.groupSize = readAxes(text, largestGroup);
    if (volumeOf(*knowledge.groupSize) > largestGroup)
      throw InputError("a work-group has at most " + std::to_string(largestGroup) + " work-items");
  } else if (option == "groups") {
    knowledge.groups = readAxes(text, INT32_MAX);
  } else if (option == "dynamic-lds") {
    knowledge.dynamicLds = readCount(text, 0, mostLds);
  } else {
    readNamed(option, text, knowledge);
  }
}

} // namespace

std::vector<Option> withKnowledgeOptions(std::vector<Option> options) {
  llvm::append_range(options, knowledgeOptions);
  return options;
}

std::shared_ptr<const Knowledge> readKnowledge(const Arguments& arguments) {
  auto knowledge = std::make_shared<Knowledge>();
  for (const Option& option : knowledgeOptions)
    for (const std::string& text : arguments.values(option.name)) {
      const std::string& word = knowledge->options.emplace_back("--" + std::string(option.name) + "=" + text);
      try {
        readOption(option.name, text, *knowledge);
      } catch (const InputError& error) {
        throw InputError(word + ": " + error.what());
      }
    }
  for (KnownBuffer& buffer : llvm::make_second_range(knowledge->buffers))
    if (buffer.file && !buffer.bytes)
      buffer.bytes = buffer.file->size();
  return knowledge->options.empty() ? nullptr : knowledge;
}

} // namespace wavecheck
