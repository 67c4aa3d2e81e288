#include "codegen/compile/macros.h"

#include "codegen/target/llvm_setup.h"
#include "process/isolate.h"
#include "support/errors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCObjectFileInfo.h>
#include <llvm/MC/MCParser/MCTargetAsmParser.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCSymbol.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SourceMgr.h>

namespace wavecheck {
namespace {

using llvm::AsmToken;
using llvm::StringRef;

constexpr Limits expansionLimits{.seconds = 10, .memoryBytes = uint64_t{1} << 30};

bool opensExpansion(StringRef word) {
  return llvm::is_contained({".macro", ".rept", ".rep", ".irp", ".irpc", ".include"}, word) ||
         word.starts_with(".if");
}

/// Conditions and calls of macros never reach the target's parser.
bool isForAssembler(StringRef directive) {
  return opensExpansion(directive) ||
         llvm::is_contained({".endm", ".endmacro", ".exitm", ".purgem", ".endr", ".altmacro", ".noaltmacro",
                             ".set", ".equ", ".equiv", ".err", ".error", ".warning"},
                            directive);
}

StringRef firstWord(StringRef line) {
  return line.ltrim().take_while([](char c) { return llvm::isAlnum(c) || c == '.' || c == '_'; });
}

bool needsExpansion(StringRef line) {
  const StringRef word = firstWord(line);
  return opensExpansion(word) || (!word.empty() && llvm::all_of(word, llvm::isDigit) &&
                                  line.ltrim().drop_front(word.size()).starts_with(":"));
}

/// The statements that are left, each with the line on which it was written.
struct Expansion {
  std::string text;
  unsigned line = 0;
  std::map<unsigned, std::string> metadata; ///< Blocks of YAML, which is no assembly, by their first line.
  std::string error;

  void add(const llvm::Twine& statement) {
    if (line != 0)
      text += (".line " + llvm::Twine(line) + "\n" + statement + "\n").str();
  }
};

/// The text with a `.line` before each line. Those in a macro's body come round again with each use.
std::string withLineMarks(StringRef text, Expansion& expansion) {
  std::string marked;
  std::string* block = nullptr;
  unsigned number = 0;
  for (const StringRef line : llvm::split(text, '\n')) {
    const StringRef word = firstWord(line);
    ++number;
    if (!block)
      marked += ".line " + std::to_string(number) + "\n";
    if (!block && word.starts_with(".amd") && word.ends_with("_metadata") && line.trim() == word)
      block = &expansion.metadata[number];
    (block ? *block : marked).append(line.rtrim('\r')).push_back('\n');
    if (word.starts_with(".end_amd"))
      block = nullptr;
  }
  return marked;
}

class SymbolCopier final : public llvm::MCStreamer {
public:
  SymbolCopier(llvm::MCContext& context, Expansion& expansion) : MCStreamer(context), expansion_(expansion) {}

  void emitLabel(llvm::MCSymbol* symbol, llvm::SMLoc) override { expansion_.add(spell(*symbol) + ":"); }

  void emitAssignment(llvm::MCSymbol* symbol, const llvm::MCExpr* value) override {
    std::string text = spell(*symbol) + " = ";
    llvm::raw_string_ostream stream(text);
    if (int64_t number = 0; value->evaluateAsAbsolute(number))
      stream << number;
    else
      getContext().getAsmInfo()->printExpr(stream, *value);
    expansion_.add(text);
    MCStreamer::emitAssignment(symbol, value);
  }

  bool emitSymbolAttribute(llvm::MCSymbol*, llvm::MCSymbolAttr) override { return true; }
  void emitCommonSymbol(llvm::MCSymbol*, uint64_t, llvm::Align) override {}

private:
  std::string spell(const llvm::MCSymbol& symbol) const {
    std::string name;
    llvm::raw_string_ostream stream(name);
    symbol.print(stream, getContext().getAsmInfo());
    return name;
  }

  Expansion& expansion_;
};

/// Stands in for the target's parser. It copies statements unread, so it serves every processor and release.
class StatementCopier final : public llvm::MCTargetAsmParser {
public:
  StatementCopier(const llvm::MCSubtargetInfo& subtarget, const llvm::MCInstrInfo& instructions,
                  Expansion& expansion)
      : MCTargetAsmParser({}, subtarget, instructions), expansion_(expansion) {}

  llvm::ParseStatus parseDirective(AsmToken directive) override {
    const StringRef name = directive.getIdentifier();
    if (isForAssembler(name))
      return llvm::ParseStatus::NoMatch;
    if (name != ".line") {
      copyStatement(directive.getLoc(), name.size());
      return llvm::ParseStatus::Success;
    }
    int64_t line = 0;
    if (getParser().parseIntToken(line) || parseEOL())
      return llvm::ParseStatus::Failure;
    expansion_.line = line;
    if (const auto block = expansion_.metadata.find(line); block != expansion_.metadata.end())
      expansion_.add(block->second);
    return llvm::ParseStatus::Success;
  }

  bool parseInstruction(llvm::ParseInstructionInfo&, StringRef name, llvm::SMLoc start,
                        llvm::OperandVector&) override {
    copyStatement(start, name.size());
    return false;
  }

  bool matchAndEmitInstruction(llvm::SMLoc, unsigned&, llvm::OperandVector&, llvm::MCStreamer&, uint64_t&,
                               bool) override {
    return false;
  }
  bool parseRegister(llvm::MCRegister&, llvm::SMLoc&, llvm::SMLoc&) override { return true; }
  llvm::ParseStatus tryParseRegister(llvm::MCRegister&, llvm::SMLoc&, llvm::SMLoc&) override {
    return llvm::ParseStatus::NoMatch;
  }
  void convertToMapAndConstraints(unsigned, const llvm::OperandVector&) override {}

private:
  /// Copies the rest of a statement whose first word has been read. `1b` and `1f` get their labels' names.
  void copyStatement(llvm::SMLoc start, size_t firstWordSize) {
    std::string text(start.getPointer(), firstWordSize);
    const char* end = start.getPointer() + firstWordSize;
    for (; getTok().isNot(AsmToken::EndOfStatement) && getTok().isNot(AsmToken::Eof); getLexer().Lex()) {
      const AsmToken token = getTok();
      if (token.is(AsmToken::Comment))
        continue;
      text += token.getLoc().getPointer() == end ? "" : " ";
      end = token.getEndLoc().getPointer();
      const bool isNumbered = token.is(AsmToken::Integer) && (*end == 'b' || *end == 'f') &&
                              getLexer().peekTok().getString().size() == 1;
      if (isNumbered) {
        text += getContext().getDirectionalLocalSymbol(token.getIntVal(), *end++ == 'b')->getName();
        getLexer().Lex();
      } else {
        text += token.getString();
      }
    }
    Lex();
    expansion_.add(text);
  }

  Expansion& expansion_;
};

void noteError(const llvm::SMDiagnostic& diagnostic, void* context) {
  auto& expansion = *static_cast<Expansion*>(context);
  if (diagnostic.getKind() == llvm::SourceMgr::DK_Error && expansion.error.empty())
    expansion.error = std::to_string(expansion.line) + ": " + diagnostic.getMessage().str();
}

Expansion assemble(StringRef text, const std::string& path) {
  Expansion expansion;
  llvm::SourceMgr sources;
  sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(withLineMarks(text, expansion), path), {});
  sources.setIncludeDirs({llvm::sys::path::parent_path(path).str()});
  sources.setDiagHandler(noteError, &expansion);

  const llvm::Triple triple("amdgcn-amd-amdhsa");
  const llvm::Target& target = findLlvmTarget(triple);
  const std::unique_ptr<llvm::MCRegisterInfo> registers(target.createMCRegInfo(triple));
  const std::unique_ptr<llvm::MCAsmInfo> syntax(target.createMCAsmInfo(*registers, triple, {}));
  const std::unique_ptr<llvm::MCSubtargetInfo> subtarget(target.createMCSubtargetInfo(triple, "", ""));
  const std::unique_ptr<llvm::MCInstrInfo> instructions(target.createMCInstrInfo());
  llvm::MCContext context(triple, syntax.get(), registers.get(), subtarget.get(), &sources);
  const std::unique_ptr<llvm::MCObjectFileInfo> sections(target.createMCObjectFileInfo(context, true));
  context.setObjectFileInfo(sections.get());
  context.setUseNamesOnTempLabels(true);

  SymbolCopier symbols(context, expansion);
  const std::unique_ptr<llvm::MCAsmParser> parser(
      llvm::createMCAsmParser(sources, context, symbols, *syntax));
  StatementCopier statements(*subtarget, *instructions, expansion);
  parser->setTargetParser(statements);
  parser->Run(/*NoInitialTextSection=*/false, /*NoFinalize=*/true);
  return expansion;
}

} // namespace

std::string expandMacros(std::string_view text, const std::string& path) {
  StringRef source = text;
  source.consume_front("\xef\xbb\xbf");
  if (source.contains('\0') || llvm::none_of(llvm::split(source, '\n'), needsExpansion))
    return std::string(text);
  // One short line can ask for any amount of text.
  ChildResult child = runIsolated(
      [&] {
        const Expansion expansion = assemble(source, path);
        return expansion.error + "\n" + expansion.text;
      },
      expansionLimits);
  if (child.ending != Ending::Returned)
    throw InputError(path + ": its macros could not be expanded in 10 s and 1 GiB");
  const auto [error, expanded] = StringRef(child.output).split('\n');
  if (!error.empty())
    throw InputError(path + ":" + error.str());
  return expanded.str();
}

} // namespace wavecheck
