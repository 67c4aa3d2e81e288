#include "verify/driver/witness_text.h"

#include "support/errors.h"
#include "verify/core/comparison.h"
#include "verify/core/knowledge.h"
#include "verify/groups/group_input.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>

#include <bit>

namespace wavecheck {
namespace {

using Lanes = std::vector<llvm::APInt>;

constexpr const char* execInput = "exec";

/// What one number is read into.
struct Field {
  std::string name;
  unsigned width = 0;
  std::optional<Format> format;
  bool perLane = true;
};

const llvm::fltSemantics& semanticsOf(Format format) {
  switch (format) {
  case Format::Half: return llvm::APFloat::IEEEhalf();
  case Format::BFloat: return llvm::APFloat::BFloat();
  case Format::Single: return llvm::APFloat::IEEEsingle();
  case Format::Double: break;
  }
  return llvm::APFloat::IEEEdouble();
}

const Variable* findInput(const Comparison& comparison, std::string_view name) {
  for (const Variable& variable : comparison.launch().graph->variables())
    if (variable.name == name)
      return &variable;
  return nullptr;
}

std::vector<Field> fieldsOf(const Described& argument, const Comparison& comparison) {
  std::vector<Field> fields;
  for (size_t index = 0; index < argument.elements.size(); ++index) {
    Field field{argument.name + "[" + std::to_string(index) + "]", argument.elements[index].width()};
    if (argument.elements.size() == 1 && !findInput(comparison, field.name))
      field.name = argument.name;
    if (index < argument.formats.size())
      field.format = argument.formats[index];
    if (const Variable* input = findInput(comparison, field.name)) {
      field.width = input->term.width();
      field.perLane = input->scope == Scope::Lane;
    }
    fields.push_back(field);
  }
  return fields;
}

/// Old processors pass a half as a float.
bool isWidened(const Field& field) {
  return field.format && field.width == 32 && widthOf(*field.format) == 16;
}

llvm::APInt bitsOf(llvm::APFloat value, const Field& field) {
  bool inexact = false;
  if (isWidened(field))
    value.convert(llvm::APFloat::IEEEsingle(), llvm::APFloat::rmNearestTiesToEven, &inexact);
  return value.bitcastToAPInt().zextOrTrunc(field.width);
}

std::optional<llvm::APInt> readNumber(llvm::StringRef text, const Field& field) {
  llvm::APInt value;
  if (llvm::StringRef digits = text;
      digits.consume_front_insensitive("0x") && !digits.getAsInteger(16, value)) {
    if (isWidened(field) && digits.size() <= 4)
      return bitsOf(llvm::APFloat(semanticsOf(*field.format), value.zextOrTrunc(16)), field);
    return value.getActiveBits() <= field.width ? std::optional(value.zextOrTrunc(field.width))
                                                : std::nullopt;
  }
  if (field.format) {
    llvm::APFloat real(semanticsOf(*field.format));
    if (llvm::errorToBool(real.convertFromString(text, llvm::APFloat::rmNearestTiesToEven).takeError()))
      return std::nullopt;
    return bitsOf(real, field);
  }
  if (field.width == 1 && (text == "true" || text == "false"))
    return llvm::APInt(1, text == "true");
  bool negative = text.consume_front("-");
  if (text.getAsInteger(10, value) || value.getActiveBits() > field.width)
    return std::nullopt;
  value = value.zextOrTrunc(field.width);
  if (negative && value.ugt(llvm::APInt::getSignMask(field.width)))
    return std::nullopt;
  return negative ? -value : value;
}

/// A list of lanes shorter than the wave repeats, and one element fills a vector.
void readValue(llvm::StringRef text, llvm::ArrayRef<Field> fields, const std::string& what, unsigned waveSize,
               Witness& witness) {
  auto lanes = llvm::to_vector(llvm::split(text, '/'));
  if (lanes.size() > (fields[0].perLane ? waveSize : 1))
    throw InputError(what + (fields[0].perLane ? ": more values than lanes" : " is the same in all lanes"));
  for (const Field& field : fields)
    witness.inputs[field.name].clear();
  for (unsigned lane = 0; lane < (lanes.size() == 1 ? 1 : waveSize); ++lane) {
    auto elements = llvm::to_vector(llvm::split(lanes[lane % lanes.size()].trim("<> "), ','));
    if (elements.size() != 1 && elements.size() != fields.size())
      throw InputError(what + ": got " + std::to_string(elements.size()) + " elements");
    for (auto [index, field] : llvm::enumerate(fields)) {
      llvm::StringRef element = elements[index % elements.size()].trim();
      std::optional<llvm::APInt> value = readNumber(element, field);
      if (!value)
        throw InputError(what + ": '" + element.str() + "' is not a number that fits");
      witness.inputs[field.name].push_back(*value);
    }
  }
}

/// Some inputs only come to exist as a side runs, so the number of digits tells the width of unknown ones.
void readSetting(llvm::StringRef setting, const Comparison& comparison, Witness& witness) {
  auto [name, text] = setting.rsplit('=');
  Field field{name.str()};
  llvm::StringRef first = text.split('/').first;
  if (const Variable* input = findInput(comparison, name))
    field = {field.name, input->term.width(), std::nullopt, input->scope == Scope::Lane};
  else if (first.consume_front("0x") && !first.empty())
    field.width = 4 * first.size();
  else
    throw InputError("--set: '" + setting.str() + "' is not the name of an input, '=' and a value");
  readValue(text, field, "--set " + field.name, comparison.launch().graph->waveSize(), witness);
}

std::string writeValue(llvm::ArrayRef<Lanes> elements) {
  size_t count = 1;
  for (const Lanes& lanes : elements)
    count = std::max(count, lanes.size());
  std::vector<std::string> texts;
  for (size_t lane = 0; lane < count; ++lane) {
    auto hexInLane = [&](const Lanes& lanes) { return hexOf(lanes[lane % lanes.size()]); };
    texts.push_back(llvm::join(llvm::map_range(elements, hexInLane), ","));
  }
  while (texts.size() % 2 == 0 && std::equal(texts.begin() + texts.size() / 2, texts.end(), texts.begin()))
    texts.resize(texts.size() / 2);
  return llvm::join(texts, "/");
}

bool listsLanes(const WitnessWords& words) {
  return llvm::any_of(words.arguments, [](llvm::StringRef text) { return text.contains('/'); });
}

/// Gives each pointer a buffer of its own, and each number the first value that the user allows.
void addGivenArguments(const Comparison& comparison, Witness& witness) {
  const Launch& launch = comparison.launch();
  constexpr uint32_t ldsForEach = 8192;
  uint32_t lds = llvm::alignTo(launch.staticLdsBytes, 256);
  for (const auto [position, argument] : llvm::enumerate(comparison.arguments()))
    if (const Variable* input = findInput(comparison, argument.name)) {
      const Hint::Kind kind = input->hint.kind;
      const uint64_t value = kind == Hint::Kind::GlobalPointer || kind == Hint::Kind::FlatPointer
                                 ? bufferAddress(position)
                             : kind == Hint::Kind::LocalPointer ? std::exchange(lds, lds + ldsForEach)
                                                                : 0;
      witness.inputs[input->name] = {llvm::APInt(64, value).zextOrTrunc(input->term.width())};
    }
  for (const auto& [variable, format, values] : launch.given->arguments)
    witness.inputs[launch.graph->variable(variable).name] = {
        llvm::APInt(64, values->pick(format, 0)).trunc(variable.width())};
}

/// Applies `change` to as many of `keys` as it can: to all at once, else to each half, and so on.
template <typename Key, typename Change>
void changeWherePossible(Witness& witness, llvm::ArrayRef<Key> keys, Change change,
                         const std::function<bool(const Witness&)>& stillFails, size_t smallest = 1) {
  if (keys.empty())
    return;
  Witness changed = witness;
  for (const Key& key : keys)
    change(changed, key);
  if (stillFails(changed)) {
    witness = std::move(changed);
  } else if (keys.size() > smallest) {
    changeWherePossible(witness, keys.take_front(keys.size() / 2), change, stillFails, smallest);
    changeWherePossible(witness, keys.drop_front(keys.size() / 2), change, stillFails, smallest);
  }
}

/// Most faults need one lane or two: lanes 0 and 1 then stand for them, and the rest repeat those.
void keepTwoLanes(Witness& witness, const Counterexample& counterexample,
                  const std::function<bool(const Witness&)>& stillFails) {
  uint64_t others = counterexample.exec & ~(uint64_t{1} << counterexample.lane);
  for (unsigned other : {counterexample.lane, static_cast<unsigned>(std::countr_zero(others))}) {
    Witness changed = witness;
    if (auto exec = changed.inputs.find(execInput); exec != changed.inputs.end())
      exec->second[0] = other == counterexample.lane ? 1 : 3;
    for (auto& [name, lanes] : changed.inputs) {
      llvm::APInt pair[] = {lanes[other % lanes.size()], lanes[counterexample.lane % lanes.size()]};
      lanes.resize(pair[0] == pair[1] ? 1 : lanes.size());
      for (auto [index, value] : llvm::enumerate(lanes))
        value = pair[index % 2];
    }
    if (stillFails(changed)) {
      witness = std::move(changed);
      return;
    }
  }
}

} // namespace

std::vector<std::pair<std::string, std::string>> memoryRuns(const Witness& witness) {
  std::vector<std::pair<std::string, std::string>> runs;
  uint64_t next = 0;
  for (auto [address, byte] : witness.memory) {
    if (runs.empty() || address != next)
      runs.emplace_back("0x" + llvm::utohexstr(address, /*LowerCase=*/true), "");
    runs.back().second += llvm::toHex(llvm::ArrayRef(byte), /*LowerCase=*/true);
    next = address + 1;
  }
  return runs;
}

bool addMemory(Witness& witness, llvm::StringRef address, llvm::StringRef digits) {
  uint64_t next = 0;
  std::string bytes;
  if (address.getAsInteger(0, next) || digits.empty() || digits.size() % 2 != 0 ||
      !llvm::tryGetFromHex(digits, bytes))
    return false;
  for (char byte : bytes)
    witness.memory[next++] = byte;
  return true;
}

void readWitness(const WitnessWords& words, const Comparison& comparison, Witness& witness) {
  const std::vector<Described>& arguments = comparison.arguments();
  if (comparison.launch().given && words.arguments.empty() && witness.inputs.empty())
    addGivenArguments(comparison, witness);
  bool keepsStoredArguments = words.arguments.empty() && !witness.inputs.empty();
  if (words.arguments.size() != arguments.size() && !keepsStoredArguments) {
    auto declaration = [](const Described& argument) { return argument.type + " " + argument.name; };
    throw InputError("got " + std::to_string(words.arguments.size()) + " values for the arguments (" +
                     llvm::join(llvm::map_range(arguments, declaration), ", ") + ")");
  }
  for (auto [text, argument] : llvm::zip(words.arguments, arguments))
    if (!argument.elements.empty())
      readValue(text, fieldsOf(argument, comparison), argument.type + " " + argument.name,
                comparison.launch().graph->waveSize(), witness);
  // Only lane 0 is active unless something says otherwise, and a list of lanes does.
  if (listsLanes(words))
    witness.inputs.try_emplace(execInput,
                               Lanes{llvm::APInt::getAllOnes(comparison.launch().graph->waveSize())});
  for (const std::string& setting : words.settings)
    readSetting(setting, comparison, witness);
  for (llvm::StringRef run : words.memory)
    if (!addMemory(witness, run.split('=').first, run.split('=').second))
      throw InputError("--memory: '" + run.str() + "' is not an address, '=' and hexadecimal bytes");
}

WitnessWords writeWitness(const Witness& witness, const Comparison& comparison) {
  WitnessWords words;
  auto others = witness.inputs;
  for (const Described& argument : comparison.arguments()) {
    std::vector<Lanes> elements;
    for (const Field& field : fieldsOf(argument, comparison)) {
      auto given = others.extract(field.name);
      elements.push_back(given && !given.mapped().empty() ? given.mapped()
                                                          : Lanes{llvm::APInt(field.width, 0)});
    }
    words.arguments.push_back(elements.empty() ? "0" : writeValue(elements));
  }
  if (listsLanes(words))
    others.try_emplace(execInput, Lanes{llvm::APInt(1, 1)});
  for (const auto& [name, lanes] : others)
    if (!lanes.empty())
      words.settings.push_back(name + "=" + writeValue(lanes));
  // A work-group's memory is too long for a command line, and follows from its other inputs.
  if (isOfGroup(witness))
    return words;
  for (const auto& [address, digits] : memoryRuns(witness))
    words.memory.push_back(llvm::join_items("=", address, digits));
  return words;
}

Witness simplifyWitness(const Counterexample& counterexample,
                        const std::function<bool(const Witness&)>& stillFails) {
  Witness witness = counterexample.witness;
  // The search for a work-group's input has made it small already.
  if (counterexample.place)
    return witness;
  unsigned lane = counterexample.lane;
  keepTwoLanes(witness, counterexample, stillFails);
  auto names = [&](auto wanted) {
    std::vector<std::string> found;
    for (const auto& [name, lanes] : witness.inputs)
      if (wanted(name, lanes))
        found.push_back(name);
    return found;
  };
  changeWherePossible<std::string>(
      witness,
      names([&](const std::string&, const Lanes& lanes) { return lanes.size() > std::max(lane, 1U); }),
      [&](Witness& changed, const std::string& name) {
        changed.inputs[name] = {llvm::APInt(changed.inputs[name][lane])};
      },
      stillFails);
  changeWherePossible<std::string>(
      witness, names([](const std::string& name, const Lanes&) { return !name.starts_with('%'); }),
      [](Witness& changed, const std::string& name) { changed.inputs.erase(name); }, stillFails);
  constexpr size_t bytesKeptTogether = 8;
  changeWherePossible<uint64_t>(
      witness, llvm::to_vector(llvm::make_first_range(witness.memory)),
      [](Witness& changed, uint64_t address) { changed.memory.erase(address); }, stillFails,
      bytesKeptTogether);
  return witness;
}

} // namespace wavecheck
