#include "codegen/read/assembly.h"

#include "codegen/read/assembly_data.h"
#include "codegen/read/assembly_placement.h"
#include "codegen/read/assembly_scanner.h"
#include "codegen/read/assembly_settings.h"
#include "codegen/read/assembly_statements.h"
#include "codegen/read/assembly_symbols.h"
#include "codegen/read/kernel_descriptor.h"
#include "codegen/read/vgpr_banks.h"
#include "support/errors.h"

#include <llvm/ADT/StringExtras.h>

namespace wavecheck {
namespace {

using llvm::StringRef;
using namespace statements;

constexpr int64_t nopEncoding = 0xbf800000;
constexpr int64_t codeEndEncoding = 0xbf9f0000;

enum class Section { Code, Data, Config, Ignored };

Section kindOfSection(StringRef name, StringRef flags) {
  if (name.starts_with(".text") || name == ".hsatext" || flags.contains('x'))
    return Section::Code;
  if (name == ".AMDGPU.config")
    return Section::Config;
  bool ignored = name.starts_with(".debug") || name.starts_with(".note") || name.starts_with(".AMDGPU.");
  return ignored ? Section::Ignored : Section::Data;
}

bool runsOffEnd(const MachineFunction& function) {
  return function.instructions.empty() || fallsThrough(function.instructions.back());
}

/// After some directives, the assembler takes a statement on the same line. llc prints their names without
/// quotes, so what merely goes on with a name is let through.
void expectNoStatement(AssemblyScanner& scanner) {
  if (scanner.rest().find_first_of(" \t") != StringRef::npos)
    scanner.expectEnd();
}

class FileReader {
public:
  FileReader(StringRef text, StringRef path)
      : text_(text), path_(path), symbols_(result_.constants), data_(result_), settings_(symbols_) {}

  Assembly read() {
    if (text_.contains('\0'))
      throw InputError(path_.str() + ": not assembly in UTF-8 or ASCII: it holds zero bytes");
    text_.consume_front("\xef\xbb\xbf");
    lastCommentEnd_ = text_.data() + (text_.contains("*/") ? text_.rfind("*/") : 0);
    try {
      char newline = text_.contains('\n') ? '\n' : '\r';
      for (StringRef rest = text_; !rest.empty();) {
        auto [line, after] = rest.split(newline);
        ++line_;
        for (const StringRef part :
             llvm::split(line.rtrim('\r'), '\r')) // The assembler ends a line there too.
          if (settings_.isInMetadata())
            settings_.readMetadata(part);
          else
            readLine(part.trim());
        rest = after;
      }
      finish();
    } catch (const InputError& error) {
      throw InputError(path_.str() + ":" + std::to_string(line_) + ": " + error.what());
    }
    return std::move(result_);
  }

private:
  struct Place {
    std::string name = ".text"; ///< With the number of a subsection, if any.
    bool isWritable = false;
    Section kind = Section::Code;
  };

  void readLine(StringRef line) {
    if (const StringRef statement = stripper_.strip(line); inlineAsm_)
      readInlineAsm(statement);
    else
      readStatement(statement);
    // The compiler's notes mean nothing to the assembler, so they end no comment that it would close later.
    if (!stripper_.insideComment() || line.end() > lastCommentEnd_)
      readNote(line);
  }

  void readNote(StringRef line) {
    if (line == ";;#ASMSTART" || line == "; Start of file scope inline assembly") {
      inlineAsm_ = true;
    } else if (line.ends_with(";;#ASMEND") || line == "; End of file scope inline assembly") {
      inlineAsm_ = false;
      stripper_ = {};
    } else if (function_ && line.starts_with("; return to shader part epilog")) {
      function_->returnsToEpilog = true;
    }
  }

  /// A compiler copies inline assembly without reading it, so a fault in it concerns one function alone.
  void readInlineAsm(StringRef statement) {
    try {
      readStatement(statement);
    } catch (const InputError& error) {
      markUnreadable(std::string("inline assembly: ") + error.what());
    }
  }

  void readStatement(StringRef statement) {
    AssemblyScanner scanner(statement);
    if (scanner.atEnd())
      return;
    if (statement.starts_with(".line ") && !inlineAsm_ && scanner.take(".line")) {
      line_ = readExpression(scanner, symbols_.scope()).value_or(line_ + 1) - 1;
      return;
    }
    if (settings_.isInBlock())
      return settings_.readSetting(scanner);
    while (scanner.atName()) {
      AssemblyScanner ahead = scanner;
      std::string name = ahead.name();
      if (ahead.take(":"))
        defineLabel(name);
      else if (ahead.take("="))
        return defineSymbol(name, ahead.rest());
      else if (name.starts_with('.'))
        return readDirective(StringRef(name).lower(), ahead);
      else
        break;
      scanner = ahead;
    }
    if (!scanner.atEnd())
      addInstruction(scanner.rest());
  }

  void defineSymbol(const std::string& name, StringRef expression) {
    if (name == ".")
      throw InputError("an assignment to `.` is not supported");
    placements_.defineAlias(name, expression);
    // The assembler raises these itself, at each instruction that uses a higher register.
    if (!StringRef(name).starts_with(".amdgcn.next_free_") && !StringRef(name).starts_with(".kernel."))
      symbols_.define(name, expression);
  }

  void addInstruction(StringRef text) {
    placements_.advance(4);
    Instruction instruction = readInstruction(text, symbols_.scope());
    if (section_.kind != Section::Code)
      throw InputError("an instruction outside a code section");
    // Padding and file-scope inline assembly belong to no function.
    if (!function_ && instruction.mnemonic == "s_code_end")
      return;
    if (!function_ && inlineAsm_)
      return markUnreadable("inline assembly after its end");
    if (!function_)
      beginFunction("");
    checkPlaceOf(instruction);
    for (Instruction& half : instruction.dual) {
      half.line = line_;
      half.isInline = inlineAsm_;
    }
    instruction.line = line_;
    instruction.isInline = inlineAsm_;
    function_->text.append("  ").append(text).append("\n");
    function_->instructions.push_back(std::move(instruction));
  }

  /// Refuses an instruction that does not come straight after the last, as far as anything can tell.
  void checkPlaceOf(const Instruction& instruction) {
    // Only inline assembly gets this far with either.
    if (openBlocks_ > 0 || macros_.contains(std::string_view(AssemblyScanner(instruction.text).word())))
      markUnreadable("an instruction under a macro or a condition of the assembler");
    if (section_.name != home_)
      markUnreadable("a function that goes on in another section");
    if (std::exchange(dataInCode_, false))
      markUnreadable("data among instructions");
    paddedSinceGetPc_ &= instruction.mnemonic != "s_getpc_b64" && instruction.mnemonic != "s_get_pc_i64";
    if (paddedSinceGetPc_ && !instruction.operands.empty() &&
        StringRef(instruction.operands.back().relocation).contains("rel"))
      markUnreadable("padding between s_getpc and its relocation");
  }

  /// A shader that runs off its end meets what follows its `.size` too.
  void markUnreadable(const std::string& reason) {
    MachineFunction* function = function_;
    if (!function && !result_.functions.empty() && section_.name == home_ &&
        runsOffEnd(result_.functions.back()))
      function = &result_.functions.back();
    if (function && !function->unreadable)
      function->unreadable = reason;
  }

  void beginFunction(const std::string& name) {
    if (!indexOf_.emplace(name, result_.functions.size()).second && !name.empty())
      throw InputError("'" + name + "' is defined twice");
    function_ = &result_.functions.emplace_back();
    function_->name = name;
    home_ = section_.name;
    dataInCode_ = hasHeader_ = false;
    declared_ = declaredFunctions_.contains(name);
    settings_.beginFunction(name);
  }

  /// Without `.type`, a label begins a function if neither a branch nor the code above leads to it.
  bool beginsFunction(const std::string& label) {
    if (function_ && (inlineAsm_ || label == function_->name + "$local"))
      return false;
    if (declaredFunctions_.contains(label))
      return true;
    if (label.starts_with(".L"))
      return !function_ && result_.functions.empty() && declaredFunctions_.empty();
    if (!function_)
      return true;
    if (declared_ || runsOffEnd(*function_))
      return false;
    if (!branchTargets_)
      branchTargets_ = branchTargetsIn(text_);
    return !branchTargets_->contains(label);
  }

  void defineLabel(const std::string& name) {
    if (section_.kind != Section::Ignored)
      placements_.defineLabel(name);
    if (section_.kind == Section::Data || declaredObjects_.contains(name)) {
      if (!name.ends_with("$local"))
        data_.begin(name);
      dataInCode_ |= section_.name == home_;
      if (!function_)
        markUnreadable("data after its end");
      return;
    }
    if (section_.kind != Section::Code)
      return;
    data_.end();
    if (beginsFunction(name))
      beginFunction(name.starts_with(".L") && !declaredFunctions_.contains(name) ? "" : name);
    if (!function_ || name.starts_with(".Lfunc_") || name.ends_with("$local"))
      return;
    if (section_.name != home_)
      return;
    if (!function_->labels.emplace(name, function_->instructions.size()).second)
      throw InputError("'" + name + "' is defined twice");
    function_->text += name + ":\n";
  }

  void readDirective(StringRef directive, AssemblyScanner& scanner) {
    scanner.expectClosedQuotes();
    openBlocks_ += blocksOpenedBy(directive);
    if (directive == ".macro")
      macros_.insert(scanner.name());
    if (isAlignment(directive))
      return readAlignment(directive, scanner);
    if (directive == ".set" || directive == ".equ" || directive == ".equiv") {
      std::string name = scanner.name();
      scanner.expect(",");
      return defineSymbol(name, scanner.rest());
    }
    if (directive == ".weakref")
      return placements_.defineAlias(scanner.name(), "");
    if (needsPreprocessing(directive) || actsElsewhere(directive) || (inlineAsm_ && function_))
      throw InputError("the directive " + directive.str() + " is not supported");
    if (readSection(directive, scanner) || readData(directive, scanner))
      return;
    if (emitsNothing(directive))
      return readDeclaration(directive, scanner);
    if (section_.kind == Section::Ignored)
      return;
    placements_.advance(1);
    data_.skipUnknown();
    if (section_.name == home_)
      markUnreadable("the directive " + directive.str());
  }

  void pad(int64_t alignment, int64_t fill) {
    constexpr int64_t mostBytes = 4096; // More might put a label beyond the reach of a branch.
    notePadding(*function_, alignment, fill);
    paddedSinceGetPc_ = true;
    dataInCode_ |= !function_->instructions.empty() && alignment + fill > mostBytes;
  }

  void readAlignment(StringRef directive, AssemblyScanner& scanner) {
    const int64_t amount = scanner.atEnd() ? 0 : readExpression(scanner, symbols_.scope()).value_or(0);
    const int64_t alignment = directive.starts_with(".p2") ? int64_t{1} << (amount & 31) : amount;
    // A third operand limits the padding, and the place may then stay as it is.
    const int64_t sure = scanner.rest().count(',') < 2 ? alignment : 1;
    data_.align(sure);
    placements_.align(sure);
    if (section_.name != home_)
      return;
    // Without a value, the assembler pads code with s_nop.
    std::optional<int64_t> word = nopEncoding;
    if (scanner.take(",") && scanner.peek() != ',')
      word = directive.ends_with("l") ? readExpression(scanner, symbols_.scope()) : std::nullopt;
    if (function_) {
      pad(alignment, 0);
      dataInCode_ |= word != nopEncoding;
    } else if (word != nopEncoding && word != codeEndEncoding) {
      markUnreadable("data after its end");
    }
  }

  bool readSection(StringRef directive, AssemblyScanner& scanner) {
    const auto named = [&](const std::string& name, StringRef flags) {
      placements_.describeSection(name, flags, scanner.rest());
      return Place{name, isWritableSection(name, flags), kindOfSection(name, flags)};
    };
    const auto inSubsection = [&](Place place) {
      const int64_t number = scanner.atEnd() ? 0 : readExpression(scanner, symbols_.scope()).value_or(-1);
      constexpr llvm::StringLiteral mark = " subsection ";
      place.name =
          StringRef(place.name).split(mark).first.str() + (number ? mark.str() + std::to_string(number) : "");
      return place;
    };
    Place next;
    if (directive == ".section" || directive == ".pushsection") {
      if (directive == ".pushsection")
        outerSections_.emplace_back(section_, previousSection_);
      if (scanner.rest().contains('\\'))
        throw InputError("an escape in a section's name is not supported");
      const std::string name = scanner.peek() == '"' ? scanner.quoted() : scanner.balanced().str();
      const bool hasMore = scanner.take(",");
      const std::string flags = hasMore && scanner.peek() == '"' ? scanner.quoted() : "";
      next = named(name, flags);
      next.isWritable |= scanner.rest().contains("#write");
      // A group, a link to a symbol or an id sets a section apart from others of its name.
      if (flags.find_first_of("G?o") != std::string::npos || scanner.rest().contains("unique"))
        next.name += " " + scanner.rest().str();
      else if (hasMore && flags.empty() && !StringRef("#,").contains(scanner.peek()))
        next = inSubsection(next);
    } else if (directive == ".popsection" && !outerSections_.empty()) {
      // What `.previous` returns to is restored too.
      std::tie(next, section_) = outerSections_.back();
      outerSections_.pop_back();
    } else if (directive == ".previous") {
      next = previousSection_;
    } else if (directive == ".subsection") {
      next = inSubsection(section_);
    } else if (llvm::is_contained({".text", ".hsatext", ".data", ".rodata", ".bss"}, directive)) {
      next = inSubsection(named(directive.str(), ""));
    } else {
      return false;
    }
    previousSection_ = std::exchange(section_, std::move(next));
    data_.enterSection(section_.isWritable);
    placements_.enterSection(section_.name);
    return true;
  }

  void readDeclaration(StringRef directive, AssemblyScanner& scanner) {
    dataInCode_ |= directive == ".amdhsa_kernel" && section_.name == home_;
    if (directive == ".type") {
      std::string name = scanner.name();
      placements_.stateType(name, scanner.rest());
      (scanner.rest().contains_insensitive("func") ? declaredFunctions_ : declaredObjects_).insert(name);
      placements_.declare(directive, name);
    } else if (llvm::is_contained(
                   {".globl", ".global", ".weak", ".local", ".hidden", ".internal", ".protected"},
                   directive)) {
      for (bool more = scanner.atName(); more; more = scanner.take(","))
        placements_.declare(directive, scanner.name());
    } else if (directive == ".size") {
      readSize(scanner);
    } else if (directive == ".amdgcn_target" || directive == ".amd_amdgpu_isa") {
      result_.targetId = scanner.quoted();
      scanner.expectEnd();
      StringRef id = result_.targetId;
      symbols_.processor = id.substr(id.find("gfx")).split(':').first.str();
    } else if (directive == ".amdhsa_code_object_version" || directive == ".amdgpu_hsa_kernel") {
      if (int64_t version = 0; llvm::to_integer(scanner.word(), version))
        result_.constants[".amdhsa_code_object_version"] = version;
      expectNoStatement(scanner);
    } else if (directive == ".amdgpu_lds" && scanner.atName()) {
      readLinkedLds(scanner);
    } else if (directive == ".amdhsa_kernel") {
      const std::string kernel = scanner.name();
      expectNoStatement(scanner);
      settings_.beginDescriptor(kernel);
      placements_.defineDescriptor(kernel);
      placements_.advance(kernelDescriptorBytes);
    } else if (directive == ".amd_kernel_code_t") {
      if (function_ && (std::exchange(hasHeader_, true) || !function_->instructions.empty() ||
                        paddingBefore(*function_, 0).fill != 0 || section_.name != home_))
        markUnreadable("a kernel's header that is not at its start");
      scanner.expectEnd();
      settings_.beginKernelCode(function_ ? function_->name : "");
    } else if (directive.starts_with(".amd") && directive.ends_with("_metadata") && scanner.atEnd()) {
      settings_.beginMetadata();
    }
  }

  void readLinkedLds(AssemblyScanner& scanner) {
    Placement& placement = result_.placements[scanner.name()];
    const auto next = [&](int64_t otherwise) {
      return scanner.take(",") ? readExpression(scanner, symbols_.scope()).value_or(0) : otherwise;
    };
    placement.ldsBytes = next(0);
    placement.alignment = next(4);
  }

  void readSize(AssemblyScanner& scanner) {
    const std::string name = scanner.name();
    if (function_ && function_->name == name) {
      if (dataInCode_ && runsOffEnd(*function_) && function_->returnsToEpilog)
        markUnreadable("data among instructions");
      function_ = nullptr;
    } else if (const auto size =
                   scanner.take(",") ? readExpression(scanner, symbols_.scope()) : std::nullopt) {
      placements_.stateSize(name, *size);
    }
    data_.end();
  }

  bool readData(StringRef directive, AssemblyScanner& scanner) {
    unsigned size = bytesOfNumber(directive);
    bool isString = directive == ".ascii" || directive == ".asciz" || directive == ".string";
    bool isFill =
        directive == ".fill" || directive == ".zero" || directive == ".space" || directive == ".skip";
    if (directive == ".comm" || directive == ".lcomm") {
      const std::string name = AssemblyScanner(scanner).name();
      placements_.defineCommon(name);
      placements_.declare(directive == ".lcomm" ? ".local" : "", name);
      data_.readCommon(scanner, symbols_.scope());
      return true;
    }
    if (!size && !isString && !isFill)
      return false;
    if (!isFill)
      placements_.advance(std::max(size, 1U));
    if (section_.kind == Section::Config)
      settings_.readConfig(scanner.rest());
    else if (isFill && section_.kind != Section::Ignored)
      readFill(directive == ".fill", scanner);
    else if (data_.isOpen())
      data_.readItems(size, directive != ".ascii", scanner, symbols_.scope());
    else if (section_.name == home_)
      markUnreadable("data among instructions");
    else
      data_.skipUnknown();
    return true;
  }

  void readFill(bool hasSize, AssemblyScanner& scanner) {
    auto next = [&](int64_t fallback) {
      return scanner.take(",") ? readExpression(scanner, symbols_.scope()) : fallback;
    };
    std::optional<int64_t> count = readExpression(scanner, symbols_.scope());
    std::optional<int64_t> size = hasSize ? next(1) : 1;
    std::optional<int64_t> value = next(0);
    placements_.advance(count && size ? uint64_t(*count) * *size : 1);
    if (data_.isOpen() || section_.kind != Section::Code)
      return data_.fill(count, size, value);
    constexpr int64_t leastWordsOfPadding = 48;
    result_.padsCode |= !function_ && size == 4 && count >= leastWordsOfPadding;
    if (section_.name != home_)
      return;
    if (size != 4 || (value != nopEncoding && value != codeEndEncoding))
      return markUnreadable("data among instructions");
    if (!function_)
      return;
    pad(1, 4 * int64_t(uint32_t(count.value_or(0))));
    dataInCode_ |= value == codeEndEncoding;
  }

  void finish() {
    if (settings_.isInBlock() || stripper_.insideComment())
      throw InputError(!settings_.isInBlock() ? "the file ends inside a comment"
                                              : "the file ends inside a block of settings or metadata");
    symbols_.resolveAll();
    placements_.finish(result_);
    settings_.finish(result_.functions, indexOf_);
    for (MachineFunction& function : result_.functions) {
      for (Instruction& instruction : function.instructions)
        resolveLateConstants(instruction);
      resolveVgprBanks(function, symbols_.processor);
    }
  }

  /// An operand may name a constant that is set further down.
  void resolveLateConstants(Instruction& instruction) {
    for (Operand& operand : instruction.operands) {
      if (operand.kind != Operand::Kind::Symbol || !operand.relocation.empty() || !operand.base.empty() ||
          placements_.isRedefined(operand.name))
        continue;
      if (std::optional<int64_t> value = symbols_(operand.name)) {
        operand.kind = Operand::Kind::Integer;
        operand.integer = uint64_t(operand.integer) + *value;
        operand.name.clear();
      }
    }
  }

  StringRef text_;
  StringRef path_;
  const char* lastCommentEnd_ = nullptr;
  unsigned line_ = 0;
  Assembly result_;
  AssemblySymbols symbols_;
  CommentStripper stripper_;
  DataReader data_;
  PlacementReader placements_;
  SettingsReader settings_;

  Place section_;
  Place previousSection_;
  std::vector<std::pair<Place, Place>> outerSections_; ///< Each with the one before it.
  bool inlineAsm_ = false;

  MachineFunction* function_ = nullptr;
  bool declared_ = false;   ///< Whether `.type` named the current function.
  std::string home_;        ///< The section in which it began.
  bool dataInCode_ = false; ///< Whether its next instruction would follow something else.
  bool hasHeader_ = false;
  bool paddedSinceGetPc_ = false;
  std::map<std::string, size_t> indexOf_;
  int openBlocks_ = 0;
  NameSet macros_;
  NameSet declaredFunctions_;
  NameSet declaredObjects_;
  std::optional<NameSet> branchTargets_;
};

} // namespace

const MachineFunction* Assembly::find(std::string_view name) const {
  // A private function's symbol is its name after `.L`.
  const MachineFunction* asPrivate = nullptr;
  for (const MachineFunction& function : functions) {
    if (function.name == name)
      return &function;
    if (function.name.starts_with(".L") && std::string_view(function.name).substr(2) == name)
      asPrivate = &function;
  }
  return asPrivate;
}

Assembly readAssembly(std::string_view text, std::string_view path) { return FileReader(text, path).read(); }

} // namespace wavecheck
