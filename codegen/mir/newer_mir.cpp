#include "codegen/mir/newer_mir.h"

#include "codegen/spelling/float_literals.h"
#include "codegen/spelling/for_release.h"
#include "codegen/spelling/unknown_ir.h"
#include "codegen/target/release.h"
#include "support/errors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Regex.h>

namespace wavecheck {
namespace {

using llvm::StringRef;
using Lines = std::vector<std::string>;

/// Lines from `first` up to `end`, between YAML's marks.
struct Document {
  size_t first = 0;
  size_t end = 0;
  bool isIr = false;
};

Lines linesOf(StringRef text) {
  Lines lines;
  for (StringRef line : llvm::split(text, '\n'))
    lines.push_back(line.str());
  return lines;
}

std::vector<Document> documentsOf(const Lines& lines) {
  std::vector<Document> documents(1);
  for (size_t index = 0; index < lines.size(); ++index) {
    StringRef line = lines[index];
    if (line.starts_with("---") || line.starts_with("..."))
      documents.push_back({index + 1, index + 1, line.drop_front(3).ltrim().starts_with('|')});
    else
      documents.back().end = index + 1;
  }
  return documents;
}

std::string textOf(const Lines& lines, const Document& document) {
  return llvm::join(llvm::ArrayRef(lines).slice(document.first, document.end - document.first), "\n");
}

void replace(Lines& lines, const Document& document, StringRef text) {
  for (size_t index = document.first; index < document.end; ++index, text = text.split('\n').second)
    lines[index] = text.split('\n').first;
}

bool hasKey(StringRef line, llvm::ArrayRef<std::string_view> keys) {
  return llvm::is_contained(keys, std::string_view(line.split(':').first.trim()));
}

/// The width of a type such as `i32` or `f16`, which LLVM 22 calls `s32` and `s16`, if one stands at a token.
StringRef widthOfTypeAt(const Tokens& tokens, size_t index) {
  StringRef type = tokens[index];
  bool isPlaced = (tokens[index - 1] == "(" && tokens[index + 1] == ")") ||
                  (tokens[index - 4] == "(" && tokens[index - 1] == "x" && tokens[index + 1] == ">");
  bool isNamed = type.consume_front("i") || type.consume_front("f") || type.consume_front("bf");
  return isPlaced && isNamed && llvm::all_of(type, llvm::isDigit) ? type : "";
}

/// One function of the file.
class MachineFunctionText {
public:
  MachineFunctionText(Lines& lines, const Document& document)
      : lines_(llvm::MutableArrayRef(lines).slice(document.first, document.end - document.first)) {}

  std::string name() const {
    for (StringRef line : lines_)
      if (line.consume_front("name:"))
        return line.split(" #").first.trim().trim("'\"").str();
    return "";
  }

  /// Returns a construct whose meaning is lost, or nothing.
  std::string translate() {
    for (size_t index = 0; index < lines_.size(); ++index)
      if (hasKey(lines_[index], idleNewerMirKeys))
        dropKey(index);
      else if (!StringRef(lines_[index]).ltrim().starts_with('#'))
        translateLine(lines_[index]);
    if (hasNewerTypes_)
      turnIdleCastsIntoCopies();
    return hasBFloat_ ? "type bf16 in MIR" : "";
  }

  /// False if it is empty already.
  bool empty() {
    const std::string stub[] = {"name: '" + name() + "'", "body: |", "  bb.0:"};
    if (lines_.size() < std::size(stub) || llvm::equal(lines_.take_front(std::size(stub)), stub))
      return false;
    llvm::fill(lines_, "");
    llvm::copy(stub, lines_.begin());
    return true;
  }

  /// A mapping that loses its only key must stay one.
  void dropKey(size_t index) {
    auto isNested = [&](size_t other) { return other < lines_.size() && lines_[other].starts_with(' '); };
    bool isAlone = isNested(index) && !isNested(index - 1) && !isNested(index + 1);
    lines_[index] = isAlone ? "  {}" : "";
  }

private:
  void translateLine(std::string& line) {
    Tokens tokens(line);
    respellFloatLiterals(tokens);
    bool isIr = false;
    for (size_t index = 0; index < tokens.size(); ++index) {
      isIr ^= tokens[index] == "`";
      if (StringRef width = isIr ? "" : widthOfTypeAt(tokens, index); !width.empty()) {
        hasNewerTypes_ = true;
        hasBFloat_ |= tokens[index] == "bf16";
        tokens.replace(index, "s" + width);
      }
      if (tokens[index] == "nonnull" && tokens[index + 1] == "G_ADDRSPACE_CAST") {
        tokens.replace(index, "G_INTRINSIC");
        tokens.replace(index + 1, "intrinsic(@llvm.amdgcn.addrspacecast.nonnull),");
      }
      for (const Renaming& opcode : renamedOpcodes)
        if (tokens[index] == StringRef(opcode.newer))
          tokens.replace(index, opcode.former);
    }
    line = tokens.text();
  }

  /// A cast between an integer and a float is, to LLVM 22, one between equal types, which it refuses.
  void turnIdleCastsIntoCopies() {
    static const llvm::Regex definition(R"((%[A-Za-z0-9_.]+)(:[A-Za-z0-9_]+)?\(([^)]*)\))");
    static const llvm::Regex cast(R"((%[A-Za-z0-9_.]+)[^=]*= G_BITCAST (killed )?(%[A-Za-z0-9_.]+))");
    llvm::StringMap<std::string> types;
    llvm::SmallVector<StringRef> groups;
    for (StringRef line : lines_)
      for (line = line.split(';').first; definition.match(line, &groups);
           line = line.substr(groups[0].end() - line.begin()))
        if (!groups[3].starts_with("tied"))
          types[groups[1]] = groups[3];
    for (std::string& line : lines_)
      if (cast.match(line, &groups) && types.lookup(groups[1]) == types.lookup(groups[3]))
        line.replace(line.find("G_BITCAST"), strlen("G_BITCAST"), "COPY");
  }

  llvm::MutableArrayRef<std::string> lines_;
  bool hasNewerTypes_ = false;
  bool hasBFloat_ = false;
};

class MirReader {
public:
  MirReader(unsigned release, StringRef text, const std::string& path)
      : release_(release), path_(path), lines_(linesOf(text)), documents_(documentsOf(lines_)) {
    for (const Document& document : documents_) {
      if (document.isIr) {
        ir_ = translateIr(textOf(lines_, document), release);
        replace(lines_, document, ir_.text);
      } else if (MachineFunctionText function(lines_, document); !function.name().empty()) {
        if (std::string lost = function.translate(); !lost.empty())
          unreadable_.emplace(function.name(), lost);
      }
    }
  }

  std::string text() const { return llvm::join(lines_, "\n"); }

  /// Empties the function that LLVM 22's parser has complained of. False if the error must stand.
  bool leaveOut(StringRef error) {
    size_t line = 0;
    if (error.consume_front(path_ + ":"))
      error.consumeInteger(10, line);
    error = error.ltrim(": ");
    for (const Document& document : documents_) {
      MachineFunctionText function(lines_, document);
      bool holdsLine = document.first < line && line <= document.end;
      if (document.isIr || !(holdsLine || error.starts_with("invalid MIR in " + function.name() + ":")))
        continue;
      StringRef word = error.split('\'').second.split('\'').first;
      if (!hasChange(release_, Change::NewerSyntax) && !isUnmatchedNewerWord(word))
        return false;
      unreadable_.emplace(function.name(), "MIR that LLVM 22 does not read: " + error.str());
      return !function.name().empty() && function.empty();
    }
    return false;
  }

  /// The same for the file's IR, whose errors LLVM reports without their column.
  void leaveOutUnknownIr() {
    auto document = llvm::find_if(documents_, [](const Document& each) { return each.isIr; });
    if (document == documents_.end())
      return;
    leaveOutAllUnknown(ir_, release_);
    replace(lines_, *document, ir_.text);
  }

  void mark(llvm::Module& module) const {
    markFunctions(module, ir_);
    followRelease(module, release_);
    for (const auto& [name, construct] : unreadable_)
      if (llvm::Function* function = module.getFunction(name))
        markUnreadable(*function, construct);
  }

private:
  unsigned release_;
  const std::string& path_;
  Lines lines_;
  std::vector<Document> documents_;
  TranslatedIr ir_;
  std::map<std::string, std::string> unreadable_;
};

} // namespace

MirFile readMirOf(unsigned release, std::string_view text, const std::string& path,
                  const std::function<MirFile(const std::string&)>& parse, std::string* translated) {
  MirReader reader(release, text, path);
  while (true) {
    std::string attempt = reader.text();
    try {
      MirFile file = parse(attempt);
      // The file owns the module, and nothing else has seen either.
      reader.mark(const_cast<llvm::Module&>(file.module()));
      if (translated)
        *translated = std::move(attempt);
      return file;
    } catch (const InputError& error) {
      if (!reader.leaveOut(error.what()))
        reader.leaveOutUnknownIr();
      if (reader.text() == attempt)
        throw;
    }
  }
}

std::string spellMirForRelease(std::string_view text, unsigned release) {
  if (!hasChange(release, Change::NewerSyntax))
    return std::string(text);
  Lines lines = linesOf(text);
  for (const Document& document : documentsOf(lines)) {
    if (document.isIr) {
      replace(lines, document, spellForRelease(textOf(lines, document), release));
      continue;
    }
    for (size_t index = document.first; index < document.end; ++index) {
      if (hasKey(lines[index], formerMirKeys))
        MachineFunctionText(lines, document).dropKey(index - document.first);
      for (const Renaming& opcode : renamedOpcodes)
        if (size_t at = lines[index].find(opcode.former); at != std::string::npos)
          lines[index].replace(at, opcode.former.size(), opcode.newer);
    }
  }
  return llvm::join(lines, "\n");
}

} // namespace wavecheck
