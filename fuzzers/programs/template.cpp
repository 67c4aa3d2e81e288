// Fills in the templates that writer.h describes.

#include "fuzzers/programs/writer.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SaveAndRestore.h>

#include <bit>

namespace wavecheck::programs {
namespace {

using llvm::StringRef;
using Operands = llvm::ArrayRef<std::string>;

unsigned numberIn(const std::string& text) { return std::stoul(text); }
unsigned alignmentOf(const std::string& type) { return std::min(16U, std::bit_ceil(Shape(type).bytes())); }

/// A hole that stands for a value, or for other text.
struct Hole {
  llvm::StringLiteral name;
  std::string (*fill)(Writer&, Operands);
};

constexpr Hole holes[] = {
    // (TYPE): a variable or a constant; a variable; a constant; a uniform variable.
    {"any", [](Writer& w, Operands a) { return w.dice().percent(20) ? w.constant(a[0]) : w.variable(a[0]); }},
    {"variable", [](Writer& w, Operands a) { return w.variable(a[0]); }},
    {"constant", [](Writer& w, Operands a) { return w.constant(a[0]); }},
    {"uniform", [](Writer& w, Operands a) { return w.uniform(a[0]); }},
    {"condition", [](Writer& w, Operands) { return w.condition(); }},
    {"below", [](Writer& w, Operands a) { return w.below(numberIn(a[0])); }},
    {"slot", [](Writer& w, Operands a) { return w.addSlot(a[0]); }},
    {"bytes", [](Writer&, Operands a) { return std::to_string(Shape(a[0]).bytes()); }},
    {"id", [](Writer& w, Operands) { return w.laneId(); }},
    {"lane",
     [](Writer& w, Operands) {
       return w.compute("and i32 " + w.laneId() + ", " + llvm::Twine(w.unit.target.waveSize - 1));
     }},
    // The control, the two masks and the bound control of a DPP move.
    {"dpp",
     [](Writer& w, Operands) {
       w.let('D', w.unit.target.generation >= Generation::Gfx10 ? w.fill("{336..367}")
                                                                : w.fill("{304|308|312|316|322|323}"));
       return w.fill("i32 {{0..255}|{257..271}|{273..287}|{289..303}|320|321|$D}, "
                     "{i32 15, i32 15|i32 15, i32 15|i32 {1..15}, i32 {1..15}}, i1 {true|false}");
     }},
    // (ELEMENT): a lane's share of a matrix of 16 by 16.
    {"share", [](Writer& w, Operands a) { return vectorOf(256 / w.unit.target.waveSize, a[0]); }},
    {"items", [](Writer& w, Operands) { return std::to_string(w.unit.groupSize); }},
    {"input", [](Writer& w, Operands) { return w.input(); }},
    {"region", [](Writer& w, Operands a) { return w.region(a[0]); }},
    // (BYTES): the offset in the region `resource` of this byte of the lane's row.
    {"row",
     [](Writer& w, Operands a) {
       const std::string row = w.compute("mul i32 " + w.laneId() + ", " + llvm::Twine(Writer::rowBytes));
       return w.compute("add i32 " + row + ", " + a[0]);
     }},
    {"somewhere", [](Writer& w, Operands) { return w.someRegion().str(); }},
    // (BYTES): private memory for this statement alone, which holds nothing yet.
    {"array",
     [](Writer& w, Operands a) {
       return w.once(w.fill("%array"), [&] {
         return "ptr addrspace(5) " + w.compute("alloca [" + a[0] + " x i8], align 16, addrspace(5)");
       });
     }},
    {"stored",
     [](Writer& w, Operands) {
       return w.fill(
           "{i8|i16|i32|i32|i32|i64|<2 x i16>|<4 x i8>|<2 x i32>|<3 x i32>|<4 x i32>|<4 x i16>|<8 x i32>}");
     }},
    // (POINTER, ATTRIBUTE)
    {"aligned",
     [](Writer&, Operands a) {
       const auto [type, name] = StringRef(a[0]).rsplit(' ');
       return (type + " " + a[1] + " " + name).str();
     }},
    // (POINTER, BYTES)
    {"offset", [](Writer& w, Operands a) { return w.offset(a[0], a[1]); }},
    // (TYPE, REGION): an aligned pointer to memory of the lane's own.
    {"pointer",
     [](Writer& w, Operands a) {
       return w.placeIn(w.region(a.size() > 1 ? a[1] : ""), Shape(a[0]).bytes(), alignmentOf(a[0]));
     }},
    // The same with any alignment, which follows as a load or a store states it.
    {"place",
     [](Writer& w, Operands a) {
       const unsigned alignment =
           std::min(alignmentOf(a[0]), w.dice().pick({1U, 2U, 4U, 4U, 8U, 16U, 16U, 16U}));
       return w.placeIn(w.region(a.size() > 1 ? a[1] : ""), Shape(a[0]).bytes(), alignment) + ", align " +
              std::to_string(alignment);
     }},
    // Eight bytes that all lanes share, and that no other statement uses.
    {"counter",
     [](Writer& w, Operands) {
       const unsigned beyondRows = Writer::rowBytes * w.unit.groupSize + 8 * w.unit.names++;
       return w.offset(w.output(), llvm::Twine(w.unit.rowsOffset + static_cast<int>(beyondRows)));
     }},
    {"scope",
     [](Writer& w, Operands) {
       return w.fill(R"({|syncscope("one-as")|syncscope("{agent|workgroup}{||-one-as}")|)"
                     R"(syncscope("{agent|workgroup|wavefront|singlethread}{||-one-as}")})");
     }},
    {"ordering",
     [](Writer& w, Operands) { return w.fill("{monotonic|monotonic|acquire|release|acq_rel|seq_cst}"); }},
};

/// Code on the way out of a loop is not part of it, so a compiler may run it in each round or once for all.
void writeOnWayOut(Writer& w) {
  const llvm::SaveAndRestore outside(w.control.settled, false);
  w.writeBranch();
}

/// A hole that is a line of its own.
struct Action {
  llvm::StringLiteral name;
  void (*write)(Writer&, Operands);
};

constexpr Action actions[] = {
    // (TYPE, VALUE). A `result` is uniform whenever the statement's operands are.
    {"keep", [](Writer& w, Operands a) { w.keep(a[0], a[1]); }},
    {"result", [](Writer& w, Operands a) { w.keep(a[0], a[1], /*isPure=*/true); }},
    {"inline", [](Writer& w, Operands) { w.writeInline(); }},
    {"branch", [](Writer& w, Operands) { w.writeBranch(); }},
    // (LABEL...): a block that may be left for these labels.
    {"leavable", [](Writer& w, Operands a) { w.writeBranch(a); }},
    {"repeated",
     [](Writer& w, Operands a) {
       const llvm::SaveAndRestore inside(w.control.inLoop, true);
       w.writeBranch(a);
     }},
    // A branch on a value that may be divergent though the statement is uniform.
    {"divergent",
     [](Writer& w, Operands) {
       const llvm::SaveAndRestore apart(w.isUniform(), false);
       w.writeBranch();
     }},
    {"unsettled", [](Writer& w, Operands) { writeOnWayOut(w); }},
    // (LABEL): jumps out of something, or else to the label. With a second operand, a block runs on the way.
    {"jump",
     [](Writer& w, Operands a) {
       w.writeJump(a[0], [&] {
         if (a.size() > 1)
           writeOnWayOut(w);
       });
     }},
    {"return", [](Writer& w, Operands) { w.writeReturn(); }},
    {"barrier",
     [](Writer& w, Operands) {
       w.write(R"(fence syncscope("workgroup") release; call void @llvm.amdgcn.s.barrier()
                  fence syncscope("workgroup") acquire)");
     }},
    {"calls", [](Writer& w, Operands) { w.makesCalls = true; }},
};

bool opens(char each) { return each == '{' || each == '('; }
bool closes(char each) { return each == '}' || each == ')'; }

/// Takes what is in the brackets that `text` starts with.
StringRef takeBracketed(StringRef& text) {
  size_t end = 1;
  for (int depth = 1; depth > 0; ++end)
    depth += opens(text[end]) - closes(text[end]);
  const StringRef inside = text.slice(1, end - 1);
  text = text.drop_front(end);
  return inside;
}

llvm::SmallVector<StringRef> splitOutsideBrackets(StringRef text, StringRef separators) {
  llvm::SmallVector<StringRef> parts;
  size_t start = 0;
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    depth += opens(text[at]) - closes(text[at]);
    if (depth == 0 && separators.contains(text[at]))
      parts.push_back(text.slice(std::exchange(start, at + 1), at));
  }
  parts.push_back(text.drop_front(start));
  return parts;
}

StringRef takeName(StringRef& text) {
  const StringRef name = text.take_while([](char each) { return llvm::isAlnum(each) || each == '.'; });
  text = text.drop_front(name.size());
  return name;
}

} // namespace

std::string Writer::fillHole(StringRef name, Operands operands) {
  for (const Hole& hole : holes)
    if (hole.name == name)
      return hole.fill(*this, operands);
  for (const Action& action : actions)
    if (action.name == name)
      return action.write(*this, operands), "";
  throw std::logic_error("a template has the unknown hole " + name.str());
}

std::string Writer::fill(StringRef text) {
  std::string filled;
  while (!text.empty()) {
    const char first = text.front();
    if (first == '{') {
      const StringRef inside = takeBracketed(text);
      const auto [low, high] = inside.split("..");
      const llvm::SmallVector<StringRef> choices = splitOutsideBrackets(inside, "|");
      if (unsigned from = 0, to = 0; llvm::to_integer(low, from) && llvm::to_integer(high, to))
        filled += std::to_string(dice().between(from, to));
      else if (choices.size() > 1)
        filled += fill(dice().among(choices).trim());
      else
        filled.append("{").append(fill(inside)).append("}");
      continue;
    }
    text = text.drop_front();
    const char next = text.empty() ? ' ' : text.front();
    if (first == '$' && llvm::isUpper(next)) {
      text = text.drop_front();
      filled += next == 'W' ? (unit.target.waveSize == 32 ? "i32" : "i64") : current_->letters.at(next);
    } else if (first == '$' && llvm::isLower(next)) {
      const StringRef name = takeName(text);
      llvm::SmallVector<std::string> operands;
      for (const StringRef operand : splitOutsideBrackets(takeBracketed(text), ","))
        operands.push_back(fill(operand.trim()));
      filled += fillHole(name, operands);
    } else if ((first == '%' || first == '@') && llvm::isLower(next)) {
      const StringRef name = takeName(text);
      filled += (llvm::Twine(first) + name).str();
      if (!name.contains('.'))
        filled.append(".").append(std::to_string(current_->number));
    } else {
      filled += first;
    }
  }
  return filled;
}

void Writer::write(StringRef lines) {
  for (StringRef line : splitOutsideBrackets(lines, ";\n")) {
    line = line.trim();
    if (line.starts_with('$') && line.substr(2).starts_with(" = ")) {
      let(line[1], fill(line.drop_front(strlen("$T = "))));
      continue;
    }
    // Holes write their own instructions first.
    const std::string filled = line.ends_with(':') ? fill("%" + line.str()).substr(1) : fill(line);
    std::string& out = filled.starts_with('@') || filled.starts_with("declare") ? unit.globals : *out_;
    out.append(filled).append("\n");
  }
}

std::string Writer::compute(const llvm::Twine& instruction) {
  std::string name = "%V" + std::to_string(unit.names++);
  *out_ += (name + " = " + instruction + "\n").str();
  return name;
}

} // namespace wavecheck::programs
