#include "codegen/spelling/newer_ir.h"

#include "codegen/spelling/float_literals.h"
#include "codegen/target/release.h"
#include "codegen/target/release_marks.h"
#include "support/errors.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace wavecheck {
namespace {

using llvm::StringRef;

constexpr const char* unreadableAttribute = "wavecheck-unreadable";

bool isByteType(StringRef token) {
  return token.consume_front("b") && !token.empty() && llvm::all_of(token, llvm::isDigit);
}

/// The scalar of the type that starts at a token.
StringRef scalarAt(const Tokens& tokens, size_t index) {
  return tokens[index + (tokens[index] == "<" ? 3 : 0)];
}

/// Where the type starts that the cast at a token gives.
size_t resultOfCast(const Tokens& tokens, size_t cast) {
  size_t index = cast + (tokens[cast + 1] == "(" ? 2 : 1);
  while (index < tokens.size() && tokens[index] != "to")
    index = tokens.closing(index) + 1;
  return index + 1;
}

/// Only a byte type can be cast to and from a pointer.
void translateBitcast(Tokens& tokens, size_t cast) {
  StringRef from = scalarAt(tokens, cast + (tokens[cast + 1] == "(" ? 2 : 1));
  if (from != "ptr" && !isByteType(from))
    return;
  StringRef to = scalarAt(tokens, resultOfCast(tokens, cast));
  if (from == "ptr" ? isByteType(to) : to == "ptr")
    tokens.replace(cast, from == "ptr" ? "ptrtoint" : "inttoptr");
}

/// An integer is no NaN and is converted in one step, so only two of the flags matter.
void translateConversionFlags(Tokens& tokens, size_t cast) {
  std::string metadata;
  size_t end = cast + 1;
  for (;
       llvm::is_contained({"fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"}, tokens[end]);
       ++end)
    for (StringRef kind : {nszMetadata, ninfMetadata})
      if (tokens[end] == "fast" || tokens[end] == kind.split('.').second)
        metadata += (", !" + kind + " !{}").str();
  tokens.erase(cast + 1, end);
  if (size_t type = metadata.empty() ? tokens.size() : resultOfCast(tokens, cast); type < tokens.size())
    tokens.replace(tokens.closing(type), tokens[tokens.closing(type)] + metadata);
}

/// Takes `OUTPUT|INPUT` or one mode for both, and gives `OUTPUT,INPUT`.
std::optional<std::string> takeDenormalModes(const Tokens& tokens, size_t& index) {
  auto take = [&]() -> std::string {
    for (const Renaming& mode : renamedDenormalModes)
      if (tokens[index] == StringRef(mode.newer))
        return ++index, std::string(mode.former);
    return "";
  };
  std::string output = take();
  std::string input = tokens[index] == "|" ? (++index, take()) : output;
  return output.empty() || input.empty() ? std::nullopt : std::optional(output + "," + input);
}

/// The mode of other types is always stated, so that llc's flags do not add one.
void translateDenormalModes(Tokens& tokens, size_t attribute) {
  size_t index = attribute + 2;
  std::optional<std::string> others = "ieee,ieee";
  if (tokens[index] != "float:") {
    others = takeDenormalModes(tokens, index);
    index += tokens[index] == "," && tokens[index + 1] == "float:";
  }
  std::optional<std::string> single = tokens[index] == "float:" ? takeDenormalModes(tokens, ++index) : others;
  if (!others || !single || tokens[index] != ")")
    return;
  tokens.erase(attribute + 1, index + 1);
  tokens.replace(attribute,
                 R"("denormal-fp-math"=")" + *others + R"(" "denormal-fp-math-f32"=")" + *single + "\"");
}

void translateModuleAssembly(Tokens& tokens, size_t keyword) {
  size_t first = tokens.afterArguments(keyword);
  tokens.erase(keyword + 1, first);
  for (size_t index = first + 1; tokens[index].starts_with('"'); ++index)
    tokens.replace(index, "module asm " + tokens[index]);
}

/// With a size, `dead_on_return` says less than LLVM 22's, which speaks of the whole object.
void translateDeadBytes(Tokens& tokens, size_t attribute) {
  tokens.replace(attribute, llvm::Twine('"') + deadBytesAttribute + R"("=")" + tokens[attribute + 2] + "\"");
  tokens.erase(attribute + 1, attribute + 4);
}

bool isDenormalString(StringRef token) {
  return token == R"("denormal-fp-math")" || token == R"("denormal-fp-math-f32")";
}

void translateToken(Tokens& tokens, size_t index, unsigned release) {
  StringRef token = tokens[index];
  if (isByteType(token))
    tokens.replace(index, "i" + token.drop_front());
  else if (token == "bitcast")
    translateBitcast(tokens, index);
  else if (token == "sitofp" || token == "uitofp")
    translateConversionFlags(tokens, index);
  else if (token == "denormal_fpenv" && tokens[index + 1] == "(")
    translateDenormalModes(tokens, index);
  else if (token == "asm" && tokens[index - 1] == "module")
    translateModuleAssembly(tokens, index);
  else if (token == "target_mem:")
    tokens.replace(index, "target_mem0: " + tokens[index + 1] + ", target_mem1:");
  else if (token == "dead_on_return" && tokens[index + 1] == "(" && tokens[index + 3] == ")")
    translateDeadBytes(tokens, index);
  else if (llvm::is_contained(idleNewerAttributes, std::string_view(token)))
    tokens.erase(index, tokens.afterArguments(index));
  else if (isDenormalString(token) && tokens[index + 1] == "=" && hasChange(release, Change::DenormalFpEnv))
    tokens.erase(index, index + 3);
}

/// LLVM 22 declares by itself only the intrinsics that it knows.
void declareModelledIntrinsics(Tokens& tokens, llvm::ArrayRef<Entity> entities) {
  std::map<StringRef, size_t> calls;
  std::set<StringRef> declared;
  for (const Entity& entity : entities)
    for (size_t index = entity.first; index < entity.end; ++index) {
      if (!tokens[index].starts_with("@llvm.") || modelledNewerIntrinsic(tokens[index].drop_front()).empty())
        continue;
      if (tokens[entity.first] == "declare")
        declared.insert(tokens[index]);
      else if (tokens[index + 1] == "(")
        calls.emplace(tokens[index], index);
    }
  // They come last, since the triple must come first.
  const size_t last = tokens.size() - 1;
  for (const auto& [name, call] : calls) {
    std::string type;
    for (size_t index = call + 2; index <= tokens.closing(call + 2); ++index)
      type += tokens[index].str() + " ";
    if (!declared.contains(name))
      tokens.replace(last, tokens[last] + " declare " + type + name + "(" + type + ", " + type + ")");
  }
}

void renameMetadata(llvm::Function& function, const Renaming& names) {
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (llvm::MDNode* node = instruction.isAtomic() ? instruction.getMetadata(names.newer) : nullptr) {
      instruction.setMetadata(names.former, node);
      instruction.setMetadata(names.newer, nullptr);
    }
}

} // namespace

TranslatedIr translateIr(std::string_view text, unsigned release) {
  Tokens tokens(text);
  TranslatedIr ir;
  size_t definitions = 0;
  std::vector<Entity> entities = entitiesOf(tokens);
  respellFloatLiterals(tokens);
  for (const Entity& entity : entities) {
    bool defines = tokens[entity.first] == "define";
    for (size_t index = entity.first; index < entity.end; ++index) {
      if (defines && isByteType(tokens[index]))
        ir.withByteTypes.insert(definitions);
      translateToken(tokens, index, release);
    }
    definitions += defines;
    dropIfEmptied(tokens, entity);
  }
  if (hasChange(release, Change::NewerSyntax))
    declareModelledIntrinsics(tokens, entities);
  ir.text = tokens.text();
  return ir;
}

void markFunctions(llvm::Module& module, const TranslatedIr& ir) {
  for (auto [index, function] : llvm::enumerate(module.getFunctionDefs())) {
    if (ir.withByteTypes.contains(index))
      function.addFnAttr(byteTypesAttribute);
    if (auto construct = ir.unreadable.find(index); construct != ir.unreadable.end())
      markUnreadable(function, construct->second);
  }
}

void followRelease(llvm::Module& module, unsigned release) {
  for (llvm::Function& function : module) {
    if (hasChange(release, Change::FloatAttributesAreIgnored))
      for (StringRef name : formerFloatAttributes)
        function.removeFnAttr(name);
    if (hasChange(release, Change::UniformGroupsByPresence) &&
        function.hasFnAttribute("uniform-work-group-size"))
      function.addFnAttr("uniform-work-group-size", "true");
    if (hasChange(release, Change::AtomicDenormalMetadata))
      renameMetadata(function, atomicDenormalMetadata);
  }
}

void markUnreadable(llvm::Function& function, std::string_view construct) {
  std::vector<llvm::Function*> waiting = {&function};
  function.addFnAttr(unreadableAttribute, construct);
  while (!waiting.empty()) {
    llvm::Function* callee = waiting.back();
    waiting.pop_back();
    for (llvm::User* user : callee->users())
      if (auto* call = llvm::dyn_cast<llvm::Instruction>(user); call && !isUnreadable(*call->getFunction())) {
        call->getFunction()->addFnAttr(unreadableAttribute, construct);
        waiting.push_back(call->getFunction());
      }
  }
}

bool isUnreadable(const llvm::Function& function) { return function.hasFnAttribute(unreadableAttribute); }

void refuseIfUnreadable(const llvm::Function& function) {
  if (isUnreadable(function))
    throw Unsupported(function.getFnAttribute(unreadableAttribute).getValueAsString().str());
}

} // namespace wavecheck
