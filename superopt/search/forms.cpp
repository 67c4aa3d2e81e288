#include "superopt/search/forms.h"

#include "semantics/term/walk.h"
#include "superopt/code/line.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

namespace wavecheck::superopt {
namespace {

using enum OperandType;

/// An integer form with more SIMD operations than this is tried later than the rest.
constexpr size_t longTape = 24;

bool isSearchable(const AluOperation& operation) {
  auto fits = [](OperandType type) { return widthOf(type) <= 64 && type != BF16 && type != PackedBF16; };
  return operation.unit != AluUnit::PseudoScalar && fits(operation.result) &&
         llvm::all_of(operation.sources, fits) &&
         !operation.has(Approximate | Disputed | SeesLane | WritesExec | ReadsVcc | WritesHigh);
}

Form plainForm(const std::string& mnemonic, const AluOperation& operation) {
  Form form{.mnemonic = mnemonic,
            .operation = &operation,
            .sources = operation.sources,
            .result = operation.result};
  if (operation.has(Packed)) {
    form.result = operation.result == F32 ? PackedF32 : operation.result == F16 ? PackedF16 : PackedB16;
    form.sources.assign(form.sources.size(), form.result);
  }
  form.isWide = widthOf(form.result) == 64 ||
                llvm::any_of(form.sources, [](OperandType type) { return widthOf(type) == 64; });
  // v_pk_mov_b32 is the one whose op_sel picks whole words.
  form.isMove = opcodeOf(mnemonic).has(Trait::Move) || (form.isWide && operation.ownModifier == "op_sel");
  form.isDot = opcodeOf(mnemonic).has(Trait::Dot);
  // The only other instructions of 64 bits that saturate are the multiply-adds, which have a carry.
  form.isBytewise = form.isWide && operation.has(Saturates) && !operation.has(WritesFlag);
  if (operation.has(ReadsFlag))
    form.sources.push_back(Mask);
  return form;
}

std::vector<View> selectorViews(OperandType type, bool sdwa, bool halves) {
  std::vector<View> views{{}};
  if (widthOf(type) == 16 && (sdwa || halves))
    views.push_back({{16, 16}});
  if (!sdwa || (type != B16 && type != B32))
    return views;
  for (bool signExtends : {false, true})
    for (unsigned width = 8; width < widthOf(type); width *= 2)
      for (unsigned low = 0; low < 32; low += width)
        views.push_back({{low, width, signExtends}});
  return views;
}

std::vector<View> packedViews(OperandType type) {
  std::vector<View> views;
  for (uint32_t flipped : {0U, 0x80008000U, 0x8000U, 0x80000000U})
    for (unsigned swizzle = 0; swizzle < 4 && (flipped == 0 || type == PackedF16); ++swizzle)
      views.push_back(
          {.lowFromHigh = (swizzle & 1) != 0, .highFromLow = (swizzle & 2) != 0, .flipped = flipped});
  return views;
}

void addSignViews(std::vector<View>& views, uint32_t sign) {
  for (View view : std::vector(views))
    for (auto [cleared, flipped] : {std::pair(0U, sign), {sign, 0U}, {sign, sign}})
      if (view.field.width != 8)
        views.push_back({.field = view.field, .cleared = cleared, .flipped = flipped});
}

unsigned wordsOf(OperandType type) { return widthOf(type) == 64 ? 2 : 1; }

Register resultRegister(const Form& form) {
  return registerAt(form.operation->unit == AluUnit::Scalar ? firstScalar : 0, wordsOf(form.result));
}

/// The whole bytes of an input that a result depends on, as far as its form shows.
uint32_t bitsUsedOf(Term input, Term result) {
  if (input.width() != 32)
    return allBits;
  Term bytes[4];
  for (Term& byte : bytes)
    byte = input.graph().junk(8, input.perLane() ? Scope::Lane : Scope::Wave);
  Substitution split(input.graph());
  split.replace(input, join(bytes));
  const std::vector<Term> used = variablesOf(split(result));
  uint32_t bits = 0;
  for (auto [index, byte] : llvm::enumerate(bytes))
    bits |= llvm::is_contained(used, byte) ? 0xffU << 8 * index : 0;
  return bits;
}

uint8_t bytesSeenThrough(const View& view, uint32_t bitsUsed) {
  uint8_t bytes = 0;
  for (unsigned byte = 0; byte < 4; ++byte)
    bytes |= uint8_t(((view(0xffU << 8 * byte) ^ view(0)) & bitsUsed) != 0) << byte;
  return bytes;
}

} // namespace

FormSet::FormSet(Machine& machine) : machine_(machine), sandbox_(machine) {
  for (const Definition& definition : instructionTable().definitions()) {
    auto spelling = llvm::find_if(definition.spellings,
                                  [&](const Spelling& each) { return each.existsOn(machine.target); });
    if (definition.operation && isSearchable(*definition.operation) && spelling != definition.spellings.end())
      addVariants(spelling->mnemonic, *definition.operation);
  }
  std::ranges::sort(forms_, {},
                    [&](const Form& form) { return std::pair(machine.rank(form.cost), form.index); });
  for (auto [index, form] : llvm::enumerate(forms_))
    form.index = index;
  fingerprint_ = llvm::utohexstr(llvm::xxh3_64bits(fingerprint_));
}

void FormSet::addVariants(const std::string& mnemonic, const AluOperation& operation) {
  auto addWith = [&](std::string modifiers, int weight) {
    Form form = plainForm(mnemonic, operation);
    form.modifiers = std::move(modifiers);
    form.weight = weight;
    add(std::move(form));
  };
  if (operation.ownModifier == "bitop3") {
    for (unsigned table = 0; table < 256; ++table)
      addWith(" bitop3:0x" + llvm::utohexstr(table, true), 2);
    return;
  }
  if (operation.has(Mixed)) {
    for (unsigned halves = 1; halves < 8; ++halves) {
      Form form = plainForm(mnemonic, operation);
      for (unsigned source = 0; source < 3; ++source)
        form.sources[source] = (halves >> source & 1) != 0 ? F16 : F32;
      add(std::move(form));
    }
    return;
  }
  addWith("", 0);
  if (plainForm(mnemonic, operation).isWide) {
    for (const char* words : {" op_sel:[0,1]", " op_sel:[1,0]", " op_sel:[1,1]"})
      if (operation.ownModifier == "op_sel")
        addWith(words, 1);
    return;
  }
  if (operation.has(WritesFlag | TestsResult)) {
    Form flag = plainForm(mnemonic, operation);
    flag.result = Mask;
    add(std::move(flag));
  }
  if (operation.unit == AluUnit::Scalar)
    return;
  if (operation.has(Saturates) || formatOf(operation.result))
    addWith(" clamp", 1);
  if (formatOf(operation.result) && !operation.has(Packed))
    for (const char* scale : {" mul:2", " mul:4", " div:2"})
      addWith(scale, 1);
}

std::optional<Cost> FormSet::probe(const Form& form, llvm::ArrayRef<Argument> arguments, Field field,
                                   std::string* text) {
  for (const std::string& spelling :
       spellings(machine_, form, resultRegister(form), registerAt(vccLocation, machine_.maskWords()),
                 arguments, field)) {
    if (std::optional<Cost> cost = machine_.assembler.costOf(spelling)) {
      if (text)
        *text = spelling;
      return cost;
    }
  }
  return std::nullopt;
}

void FormSet::add(Form form) {
  std::vector<Argument> arguments;
  for (auto [index, type] : llvm::enumerate(form.sources))
    arguments.push_back({type == Mask
                             ? registerAt(vccLocation, machine_.maskWords())
                             : registerAt(*locationOf(resultRegister(form)) + 2 + 2 * index, wordsOf(type))});
  if (form.operation->has(Accumulates))
    arguments[form.operation->sources.size() - 1].reg = resultRegister(form);
  std::vector<uint32_t> bitsUsed;
  std::string text;
  std::optional<Cost> cost = arguments.size() <= 3 ? probe(form, arguments, {}, &text) : std::nullopt;
  if (!cost || !compile(form, text, arguments, bitsUsed))
    return;
  form.cost = *cost;
  form.index = forms_.size();
  form.weight += int(!formatOf(form.operation->sources[0]) && form.tape->position() > longTape);
  findViews(form, arguments);
  for (auto [views, bits] : llvm::zip(form.views, bitsUsed))
    llvm::transform(views, std::back_inserter(form.bytesSeen.emplace_back()),
                    [used = bits](const View& view) { return bytesSeenThrough(view, used); });
  forms_.push_back(std::move(form));
}

void FormSet::findViews(Form& form, std::vector<Argument> arguments) {
  bool vector = form.operation->unit == AluUnit::Vector;
  auto accepts = [&](size_t source, const Argument& argument) {
    std::vector<Argument> changed = arguments;
    changed[source] = argument;
    return probe(form, changed).has_value();
  };
  form.takesLiteral = form.isWide || accepts(0, {.constant = 0x1234});
  form.takesSdwa =
      vector && !form.isWide && machine_.target.has("sdwa") && accepts(0, {arguments[0].reg, 0, {{8, 8}}});
  for (auto [source, type] : llvm::enumerate(form.sources)) {
    std::vector<View>& views = form.views.emplace_back(1);
    if (!vector || type == Mask || form.isWide || arguments[source].reg == resultRegister(form))
      continue;
    if (form.operation->has(Packed))
      views = packedViews(type);
    else
      views = selectorViews(type, form.takesSdwa,
                            widthOf(type) == 16 && accepts(source, {arguments[source].reg, 0, {{16, 16}}}));
    uint32_t sign = 1U << (widthOf(type) - 1);
    if (formatOf(type) ||
        (form.operation->has(TakesSign) && accepts(source, {arguments[source].reg, 0, {.flipped = sign}})))
      addSignViews(views, sign);
    std::ranges::sort(views, {}, &View::weight);
  }
}

bool FormSet::compile(Form& form, const std::string& text, llvm::ArrayRef<Argument> arguments,
                      std::vector<uint32_t>& bitsUsed) {
  Graph& graph = sandbox_.graph();
  Wave wave = sandbox_.wave();
  bool scalar = form.operation->unit == AluUnit::Scalar;
  std::vector<Term> inputs;
  for (auto [argument, type] : llvm::zip(arguments, form.sources)) {
    Term input =
        inputs.emplace_back(graph.input("source " + registerName(*argument.reg) + (scalar ? "s" : "v"),
                                        32 * wordsOf(type), scalar ? Scope::Wave : Scope::Lane));
    if (type == Mask && scalar)
      wave.setScc(bit(input, 0));
    else
      wave.set(*argument.reg, type == Mask ? ballot(bit(input, 0)) : input);
  }
  try {
    execute(wave, readInstruction(text));
  } catch (const std::runtime_error&) {
    return false;
  }
  Term result = form.result != Mask ? wave.get(resultRegister(form))
                : scalar            ? wave.scc()
                                    : laneBit(wave.vcc());
  // What a 16-bit result leaves above it is of no use unless it is zero. A fixed pattern stands for it.
  if (widthOf(form.result) == 16 && !extract(result, 16, 16).isZero())
    result = concat(graph.constant(16, 0x9d3b), trunc(result, 16));
  std::vector<Term>& known = meanings_[form.mnemonic];
  if (result.isConstant() || dependsOn(result, Role::Doubt) || llvm::is_contained(known, result))
    return false;
  known.push_back(result);
  fingerprint_ += text + toString(result);

  form.tape = std::make_unique<Tape>(graph, bestInstructionSet(), /*independentLanes=*/true);
  for (Term input : inputs) {
    form.inputs.push_back(form.tape->keep(input));
    bitsUsed.push_back(bitsUsedOf(input, result));
  }
  form.multipliesWords = holdsProduct(result) && bitsUsed[0] == allBits && !form.operation->has(Packed);
  form.output = form.tape->keep(result);
  form.tape->finish();
  return form.tape->variables().size() == inputs.size();
}

} // namespace wavecheck::superopt
