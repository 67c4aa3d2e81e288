#include "codegen/spelling/unknown_ir.h"

#include "codegen/spelling/tokens.h"
#include "codegen/target/release.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/TargetParser/Triple.h>

namespace wavecheck {
namespace {

using llvm::StringRef;

std::string unread(const llvm::Twine& what) { return ("IR that LLVM 22 does not read: " + what).str(); }

/// Edits the text around one error.
class Cutter {
public:
  Cutter(TranslatedIr& ir, const llvm::SMDiagnostic& error)
      : ir_(ir), tokens_(ir.text), entities_(entitiesOf(tokens_)),
        fault_(tokens_.at(error.getLineNo(), error.getColumnNo())) {
    StringRef token = tokens_[fault_];
    bool isWord = !token.empty() && llvm::isAlpha(token[0]);
    StringRef cause = error.getMessage().split('\n').first;
    construct_ = token.starts_with("@llvm.")   ? "intrinsic " + token.drop_front().str()
                 : isUnmatchedNewerWord(token) ? unread(token)
                 : isWord                      ? unread(token + " (" + cause + ")")
                                               : unread(cause);
  }

  bool isKnownAsNewer() const { return isUnmatchedNewerWord(tokens_[fault_]); }

  /// The text without the cause of the error, or as it was.
  std::string cut() {
    auto entity = llvm::find_if(entities_, [&](const Entity& each) { return fault_ < each.end; });
    StringRef start = entity == entities_.end() ? "" : tokens_[entity->first];
    if (start == "define")
      cutFromDefinition(*entity);
    else if (start == "declare")
      cutDeclaration(*entity);
    else if (start == "attributes")
      cutAttribute(*entity);
    else if (start.starts_with('!'))
      cutField(fault_);
    else if (start.starts_with('@') || start.starts_with('%'))
      cutWithUsers(*entity, start);
    return tokens_.text();
  }

private:
  bool mentions(const Entity& entity, StringRef name) const {
    return llvm::any_of(llvm::seq(entity.first, entity.end),
                        [&](size_t index) { return tokens_[index] == name; });
  }

  StringRef nameOf(const Entity& function) const {
    for (size_t index = function.first; index < function.end; ++index)
      if (tokens_[index].starts_with('@'))
        return tokens_[index];
    return "";
  }

  /// Where a definition's body opens, or its end if it is cut short.
  size_t bodyOf(const Entity& function) const {
    return tokens_[function.end - 1] == "}" ? tokens_.enclosing(function.end - 1) : function.end;
  }

  /// Marks the definitions that satisfy `isLost` as unreadable, and returns them.
  std::vector<Entity> lose(llvm::function_ref<bool(const Entity&)> isLost) {
    std::vector<Entity> lost;
    size_t number = 0;
    for (const Entity& entity : entities_) {
      if (tokens_[entity.first] == "define" && isLost(entity)) {
        ir_.unreadable.emplace(number, construct_);
        lost.push_back(entity);
      }
      number += tokens_[entity.first] == "define";
    }
    return lost;
  }

  std::vector<Entity> loseUsersOf(StringRef name) {
    return lose([&](const Entity& function) { return mentions(function, name); });
  }

  void emptyBody(const Entity& function) {
    if (size_t body = bodyOf(function); body + 2 < function.end) {
      tokens_.erase(body + 1, function.end - 1);
      tokens_.replace(body + 1, "unreachable");
    }
  }

  /// Keeps the name, and the words that say whether the function is an entry point or may be deleted.
  void emptyHeader(const Entity& function) {
    StringRef name = nameOf(function);
    std::string kept;
    for (const char* word : {"private", "internal", "linkonce_odr", "amdgpu_kernel"})
      if (mentions({function.first, bodyOf(function)}, word))
        kept += word + std::string(" ");
    tokens_.erase(function.first, function.end);
    tokens_.replace(function.first, "define " + kept + "void " + name + "() { unreachable }");
  }

  void cutFromDefinition(const Entity& function) {
    if (bodyOf(function) >= function.end || cutDebugRecord())
      return;
    StringRef token = tokens_[fault_];
    lose([&](const Entity& each) { return each.first == function.first; });
    if (fault_ < bodyOf(function))
      return emptyHeader(function);
    emptyBody(function);
    if (token.starts_with("@llvm."))
      for (const Entity& user : loseUsersOf(token))
        emptyBody(user);
  }

  /// Debug records have no meaning here.
  bool cutDebugRecord() {
    for (size_t open = tokens_.enclosing(fault_); open < tokens_.size(); open = tokens_.enclosing(open))
      if (tokens_[open - 1].starts_with("#dbg_")) {
        tokens_.erase(open - 1, tokens_.closing(open) + 1);
        return true;
      }
    return false;
  }

  /// An intrinsic that LLVM 22 knows needs no declaration.
  void cutDeclaration(const Entity& declaration) {
    if (StringRef name = nameOf(declaration); name.starts_with("@llvm."))
      tokens_.erase(declaration.first, declaration.end);
    else
      cutWithUsers(declaration, name);
  }

  void cutWithUsers(const Entity& entity, StringRef name) {
    for (const Entity& user : loseUsersOf(name))
      emptyBody(user);
    tokens_.erase(entity.first, entity.end);
  }

  void cutAttribute(const Entity& group) {
    size_t brace = group.first + 3;
    size_t attribute = fault_;
    while (attribute > brace && attribute < group.end && tokens_.enclosing(attribute) != brace)
      attribute = tokens_.enclosing(attribute) - 1;
    if (attribute <= brace || attribute + 1 >= group.end)
      return;
    loseUsersOf(tokens_[group.first + 1]);
    tokens_.erase(attribute, tokens_.afterArguments(attribute));
    tokens_.replace(attribute, R"("unknown")");
  }

  /// Only debug information has fields.
  void cutField(size_t field) {
    size_t open = tokens_.enclosing(field);
    while (open < field && !tokens_[field].ends_with(':'))
      --field;
    if (open >= field)
      return;
    size_t end = field;
    while (end < tokens_.size() && tokens_[end] != "," && tokens_[end] != ")")
      end = tokens_.closing(end) + 1;
    tokens_[end] == "," ? tokens_.erase(field, end + 1) : tokens_.erase(field - (field - 1 > open), end);
  }

  TranslatedIr& ir_;
  Tokens tokens_;
  std::vector<Entity> entities_;
  size_t fault_;
  std::string construct_;
};

/// The first intrinsic that the function calls and that a later release is known to have changed.
std::string newerIntrinsicIn(const llvm::Function& function) {
  for (const llvm::Instruction& instruction : llvm::instructions(function))
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction))
      if (std::string name = call->getCalledOperand()->getName().str(); isUnmatchedNewerWord("@" + name))
        return name;
  return "";
}

} // namespace

bool isUnmatchedNewerWord(std::string_view word) {
  return llvm::any_of(unmatchedNewerWords, [&](std::string_view start) { return word.starts_with(start); });
}

bool leaveOutUnknown(TranslatedIr& ir, const llvm::SMDiagnostic& error, unsigned release) {
  if (error.getLineNo() <= 0)
    return false;
  Cutter cutter(ir, error);
  if (!hasChange(release, Change::NewerSyntax) && !cutter.isKnownAsNewer())
    return false;
  std::string text = cutter.cut();
  return std::exchange(ir.text, text) != text;
}

void leaveOutAllUnknown(TranslatedIr& ir, unsigned release) {
  llvm::SMDiagnostic error;
  llvm::LLVMContext context;
  auto layout = [](StringRef, StringRef) { return llvm::Triple("amdgcn").computeDataLayout(); };
  auto isRead = [&] {
    llvm::Module module("", context);
    return !llvm::parseAssemblyInto({ir.text, ""}, &module, nullptr, error, nullptr, layout);
  };
  while (!isRead() && leaveOutUnknown(ir, error, release)) {
  }
}

void leaveOutInvalid(llvm::Module& module, unsigned release) {
  for (llvm::Function& function : module.getFunctionDefs()) {
    std::string complaint;
    llvm::raw_string_ostream out(complaint);
    std::string intrinsic = newerIntrinsicIn(function);
    if ((intrinsic.empty() && !hasChange(release, Change::NewerSyntax)) ||
        !llvm::verifyFunction(function, &out))
      continue;
    function.dropAllReferences();
    llvm::BasicBlock* body = llvm::BasicBlock::Create(module.getContext(), "", &function);
    new llvm::UnreachableInst(module.getContext(), body); // NOLINT(bugprone-unused-raii): the block owns it.
    markUnreadable(function, intrinsic.empty() ? unread(StringRef(complaint).split('\n').first)
                                               : "intrinsic " + intrinsic);
  }
}

} // namespace wavecheck
