#include "verify/driver/witness_text.h"

#include "support/errors.h"
#include "verify/core/comparison.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>

#include <bit>

namespace wavecheck {
namespace {

using Lanes = std::vector<llvm::APInt>;

constexpr const char* execInput = "exec";

/// What one number is read into.
struct Slot {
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

std::vector<Slot> slotsOf(const Described& argument, const Comparison& comparison) {
  std::vector<Slot> slots;
  for (size_t index = 0; index < argument.elements.size(); ++index) {
    Slot slot{argument.name + "[" + std::to_string(index) + "]", argument.elements[index].width()};
    if (argument.elements.size() == 1 && !findInput(comparison, slot.name))
      slot.name = argument.name;
    if (index < argument.formats.size())
      slot.format = argument.formats[index];
    if (const Variable* input = findInput(comparison, slot.name)) {
      slot.width = input->term.width();
      slot.perLane = input->scope == Scope::Lane;
    }
    slots.push_back(slot);
  }
  return slots;
}

/// Old processors pass a half as a float.
bool isWidened(const Slot& slot) { return slot.format && slot.width == 32 && widthOf(*slot.format) == 16; }

llvm::APInt bitsOf(llvm::APFloat value, const Slot& slot) {
  bool inexact = false;
  if (isWidened(slot))
    value.convert(llvm::APFloat::IEEEsingle(), llvm::APFloat::rmNearestTiesToEven, &inexact);
  return value.bitcastToAPInt().zextOrTrunc(slot.width);
}

std::optional<llvm::APInt> readNumber(llvm::StringRef text, const Slot& slot) {
  llvm::APInt value;
  if (llvm::StringRef digits = text;
      digits.consume_front_insensitive("0x") && !digits.getAsInteger(16, value)) {
    if (isWidened(slot) && digits.size() <= 4)
      return bitsOf(llvm::APFloat(semanticsOf(*slot.format), value.zextOrTrunc(16)), slot);
    return value.getActiveBits() <= slot.width ? std::optional(value.zextOrTrunc(slot.width)) : std::nullopt;
  }
  if (slot.format) {
    llvm::APFloat real(semanticsOf(*slot.format));
    if (llvm::errorToBool(real.convertFromString(text, llvm::APFloat::rmNearestTiesToEven).takeError()))
      return std::nullopt;
    return bitsOf(real, slot);
  }
  if (slot.width == 1 && (text == "true" || text == "false"))
    return llvm::APInt(1, text == "true");
  bool negative = text.consume_front("-");
  if (text.getAsInteger(10, value) || value.getActiveBits() > slot.width)
    return std::nullopt;
  value = value.zextOrTrunc(slot.width);
  if (negative && value.ugt(llvm::APInt::getSignMask(slot.width)))
    return std::nullopt;
  return negative ? -value : value;
}

/// A list of lanes shorter than the wave repeats, and one element fills a vector.
void readValue(llvm::StringRef text, llvm::ArrayRef<Slot> slots, const std::string& what, unsigned waveSize,
               Witness& witness) {
  auto lanes = llvm::to_vector(llvm::split(text, '/'));
  if (lanes.size() > (slots[0].perLane ? waveSize : 1))
    throw InputError(what + (slots[0].perLane ? ": more values than lanes" : " is the same in all lanes"));
  for (const Slot& slot : slots)
    witness.inputs[slot.name].clear();
  for (unsigned lane = 0; lane < (lanes.size() == 1 ? 1 : waveSize); ++lane) {
    auto elements = llvm::to_vector(llvm::split(lanes[lane % lanes.size()].trim("<> "), ','));
    if (elements.size() != 1 && elements.size() != slots.size())
      throw InputError(what + ": got " + std::to_string(elements.size()) + " elements");
    for (auto [index, slot] : llvm::enumerate(slots)) {
      llvm::StringRef element = elements[index % elements.size()].trim();
      std::optional<llvm::APInt> value = readNumber(element, slot);
      if (!value)
        throw InputError(what + ": '" + element.str() + "' is not a number that fits");
      witness.inputs[slot.name].push_back(*value);
    }
  }
}

/// Some inputs only come to exist as a side runs, so the number of digits tells the width of unknown ones.
void readSetting(llvm::StringRef setting, const Comparison& comparison, Witness& witness) {
  auto [name, text] = setting.rsplit('=');
  Slot slot{name.str()};
  llvm::StringRef first = text.split('/').first;
  if (const Variable* input = findInput(comparison, name))
    slot = {slot.name, input->term.width(), std::nullopt, input->scope == Scope::Lane};
  else if (first.consume_front("0x") && !first.empty())
    slot.width = 4 * first.size();
  else
    throw InputError("--set: '" + setting.str() + "' is not the name of an input, '=' and a value");
  readValue(text, slot, "--set " + slot.name, comparison.launch().graph->waveSize(), witness);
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

std::string hexOf(const llvm::APInt& value) {
  std::string digits =
      llvm::toString(value, 16, /*Signed=*/false, /*formatAsCLiteral=*/false, /*UpperCase=*/false);
  size_t wanted = (value.getBitWidth() + 3) / 4;
  return "0x" + std::string(wanted - std::min(wanted, digits.size()), '0') + digits;
}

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
  bool keepsStoredArguments = words.arguments.empty() && !witness.inputs.empty();
  if (words.arguments.size() != arguments.size() && !keepsStoredArguments) {
    auto declaration = [](const Described& argument) { return argument.type + " " + argument.name; };
    throw InputError("got " + std::to_string(words.arguments.size()) + " values for the arguments (" +
                     llvm::join(llvm::map_range(arguments, declaration), ", ") + ")");
  }
  for (auto [text, argument] : llvm::zip(words.arguments, arguments))
    if (!argument.elements.empty())
      readValue(text, slotsOf(argument, comparison), argument.type + " " + argument.name,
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
    for (const Slot& slot : slotsOf(argument, comparison)) {
      auto given = others.extract(slot.name);
      elements.push_back(given && !given.mapped().empty() ? given.mapped()
                                                          : Lanes{llvm::APInt(slot.width, 0)});
    }
    words.arguments.push_back(elements.empty() ? "0" : writeValue(elements));
  }
  if (listsLanes(words))
    others.try_emplace(execInput, Lanes{llvm::APInt(1, 1)});
  for (const auto& [name, lanes] : others)
    if (!lanes.empty())
      words.settings.push_back(name + "=" + writeValue(lanes));
  for (const auto& [address, digits] : memoryRuns(witness))
    words.memory.push_back(llvm::join_items("=", address, digits));
  return words;
}

Witness simplifyWitness(const Counterexample& counterexample,
                        const std::function<bool(const Witness&)>& stillFails) {
  Witness witness = counterexample.witness;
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
