#include "semantics/mir/function_info.h"

#include <llvm/CodeGen/MIRYamlMapping.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/Target/TargetMachine.h>

namespace wavecheck::ir {
namespace {

using Fields = std::map<std::string, std::string, std::less<>>;

/// Gathers nested scalars under dotted names.
void gather(llvm::yaml::Node* node, const std::string& path, Fields& fields) {
  llvm::SmallString<32> storage;
  if (auto* scalar = llvm::dyn_cast_or_null<llvm::yaml::ScalarNode>(node))
    fields[path] = scalar->getValue(storage);
  if (auto* mapping = llvm::dyn_cast_or_null<llvm::yaml::MappingNode>(node))
    for (llvm::yaml::KeyValueNode& entry : *mapping) {
      const std::string key =
          path + "." + llvm::cast<llvm::yaml::ScalarNode>(entry.getKey())->getValue(storage).str();
      gather(entry.getValue(), key, fields);
    }
}

/// The backend's own class is in a private header, so its YAML form is the way in.
Fields fieldsOf(const llvm::MachineFunction& function) {
  std::unique_ptr<llvm::yaml::MachineFunctionInfo> info(function.getTarget().convertFuncInfoToYAML(function));
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::yaml::Output output(stream);
  output << info;
  llvm::SourceMgr sources;
  llvm::yaml::Stream documents(text, sources);
  Fields fields;
  gather(documents.begin()->getRoot(), "", fields);
  return fields;
}

} // namespace

FunctionInfo infoOf(const llvm::MachineFunction& function) {
  const Fields fields = fieldsOf(function);
  const auto number = [&](const std::string& name, uint32_t otherwise) {
    const auto field = fields.find(name);
    return field == fields.end() ? otherwise : uint32_t(std::stoul(field->second));
  };
  const auto text = [&](const std::string& name) { return fields.contains(name) ? fields.at(name) : ""; };
  const auto mode = [&](const std::string& name) {
    const auto field = fields.find(".mode." + name);
    return field == fields.end() || field->second == "true";
  };
  FunctionInfo info{
      .floatMode = uint8_t(mode("fp32-input-denormals") << 4 | mode("fp32-output-denormals") << 5 |
                           mode("fp64-fp16-input-denormals") << 6 | mode("fp64-fp16-output-denormals") << 7),
      .ieeeMode = mode("ieee"),
      .dx10Clamp = mode("dx10-clamp"),
      .highAddressBits = number(".highBitsOf32BitAddress", 0),
      .kernargBytes = number(".explicitKernArgSize", 0),
      .isEntryFunction = text(".isEntryFunction") == "true",
      .scratchDescriptor = llvm::StringRef(text(".scratchRSrcReg")).ltrim('$').str(),
      .stackPointer = llvm::StringRef(text(".stackPtrOffsetReg")).ltrim('$').str()};
  for (const auto& [path, value] : fields)
    if (llvm::StringRef name = path; name.consume_front(".argumentInfo.") && name.consume_back(".reg"))
      info.arguments[name.str()] = {value.substr(1),
                                    number(".argumentInfo." + name.str() + ".mask", UINT32_MAX)};
  return info;
}

bool scalesStackPointer(const Target& target) {
  return !target.has("enable-flat-scratch") && !target.has("architected-flat-scratch");
}

} // namespace wavecheck::ir
