#include "codegen/read/kernel_metadata.h"

#include "codegen/read/kernel_descriptor.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/BinaryFormat/MsgPackReader.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLParser.h>

namespace wavecheck {
namespace {

using llvm::StringRef;

/// A scalar, a list or a map, of either format.
struct Item {
  std::string key;
  std::string text;
  std::vector<Item> parts;

  const Item& operator[](StringRef name) const {
    static const Item none;
    auto found = llvm::find_if(parts, [&](const Item& part) { return part.key == name; });
    return found == parts.end() ? none : *found;
  }

  std::optional<int64_t> number() const {
    if (text == "true" || text == "false")
      return text == "true";
    int64_t value = 0;
    return StringRef(text).getAsInteger(0, value) ? std::nullopt : std::optional(value);
  }
};

/// Nothing that is read lies deeper.
constexpr unsigned mostDepth = 6;
/// Real metadata has but a few levels, and each takes room on the stack.
constexpr int mostLevels = 200;

Item itemOf(llvm::yaml::Node* node, unsigned depth) {
  Item item;
  if (auto* scalar = llvm::dyn_cast_or_null<llvm::yaml::ScalarNode>(node)) {
    llvm::SmallString<64> storage;
    item.text = scalar->getValue(storage);
  } else if (depth == mostDepth) {
    return item;
  } else if (auto* list = llvm::dyn_cast_or_null<llvm::yaml::SequenceNode>(node)) {
    for (llvm::yaml::Node& element : *list)
      item.parts.push_back(itemOf(&element, depth + 1));
  } else if (auto* map = llvm::dyn_cast_or_null<llvm::yaml::MappingNode>(node)) {
    for (llvm::yaml::KeyValueNode& entry : *map) {
      std::string key = itemOf(entry.getKey(), mostDepth).text;
      item.parts.emplace_back(itemOf(entry.getValue(), depth + 1)).key = std::move(key);
    }
  }
  return item;
}

/// LLVM's document class would trap on a key that is no scalar.
bool readItem(llvm::msgpack::Reader& reader, Item& item, int depth) {
  using enum llvm::msgpack::Type;
  llvm::msgpack::Object object;
  if (depth > mostLevels || !llvm::expectedToOptional(reader.read(object)).value_or(false))
    return false;
  if (object.Kind == String)
    item.text = object.Raw;
  else if (object.Kind == Int || object.Kind == UInt || object.Kind == Boolean)
    item.text = std::to_string(object.Kind == Boolean ? object.Bool : object.Int);
  for (size_t i = 0; (object.Kind == Array || object.Kind == Map) && i < object.Length; ++i) {
    Item key;
    if (object.Kind == Map && !readItem(reader, key, depth + 1))
      return false;
    if (!readItem(reader, item.parts.emplace_back(Item{std::move(key.text)}), depth + 1))
      return false;
  }
  return true;
}

bool nestsTooDeeply(StringRef text) {
  int brackets = 0;
  int lead = 0; // Of blanks, dashes and question marks, each of which may open a level.
  for (char c : text) {
    brackets = std::max(0, brackets + (c == '[' || c == '{') - (c == ']' || c == '}'));
    lead = c == ' ' || c == '-' || c == '?' || c == ':' ? lead + 1 : 0;
    if (brackets > mostLevels || lead > 2 * mostLevels)
      return true;
  }
  return false;
}

void addNumbers(Settings& settings, const std::string& prefix, const Item& map) {
  for (const Item& part : map.parts)
    if (std::optional<int64_t> number = part.number(); number && part.key != ".name")
      settings[prefix + part.key] = *number;
}

void addKernel(Settings& settings, const Item& kernel) {
  addNumbers(settings, "metadata", kernel);
  for (const auto [axis, size] : llvm::enumerate(kernel[".reqd_workgroup_size"].parts))
    settings["metadata.reqd_workgroup_size." + std::to_string(axis)] = size.number().value_or(0);
  for (const auto [axis, size] : llvm::enumerate(kernel[".cluster_dims"].parts))
    settings["metadata.cluster_dims." + std::to_string(axis)] = size.number().value_or(0);
  if (const std::string& kind = kernel[".kind"].text; !kind.empty())
    settings["metadata.kind." + kind] = 1;
  unsigned declared = 0;
  for (const Item& argument : kernel[".args"].parts) {
    const std::string& kind = argument[".value_kind"].text;
    const std::string name = kind.starts_with("hidden_") ? kind : "args." + std::to_string(declared++);
    for (const char* field : {".offset", ".size"})
      settings["metadata." + name + field] = argument[field].number().value_or(0);
    for (const char* field : {".access", ".actual_access"})
      if (const std::string& access = argument[field].text; access == "read_only" || access == "write_only")
        settings["metadata." + name + (access == "read_only" ? ".read_only" : ".write_only")] = 1;
    if (kind == "dynamic_shared_pointer")
      settings["metadata." + name + ".is_lds"] = 1;
    if (kind == "global_buffer" && argument[".address_space"].text == "local")
      settings["metadata.has_buffer_in_lds"] = 1;
    if (const std::optional<int64_t> alignment = argument[".pointee_align"].number())
      settings["metadata." + name + ".pointee_align"] = *alignment;
    if (kind == "global_buffer" || kind == "by_value")
      settings["metadata." + name + (kind == "by_value" ? ".is_value" : ".is_buffer")] = 1;
  }
}

/// Where PAL keeps a hardware stage's settings, by the registers' numbers.
struct Stage {
  StringRef name;
  int64_t rsrc1; ///< RSRC2 follows it.
  int64_t waveSizeRegister = 0;
  unsigned wave32Bit = 0;
};
constexpr Stage stages[] = {{".cs", 0x2e12, 0x2e00, 15},
                            {".ps", 0x2c0a, 0xa1b6, 15},
                            {".vs", 0x2c4a, 0xa2d5, 23},
                            {".gs", 0x2c8a, 0xa2d5, 22},
                            {".hs", 0x2d0a, 0xa2d5, 21},
                            {".es", 0x2cca},
                            {".ls", 0x2d4a}};

/// In text, a register's name may follow its number.
std::optional<int64_t> registerIn(const Item& pipeline, int64_t number) {
  for (const Item& entry : pipeline[".registers"].parts)
    if (Item{.text = StringRef(entry.key).split(' ').first.str()}.number() == number)
      return entry.number();
  return std::nullopt;
}

/// SPI_PS_INPUT_ENA or SPI_PS_INPUT_ADDR, which later versions of the metadata give bit by bit.
std::optional<int64_t> pixelInputs(const Item& pipeline, const std::string& name, int64_t number) {
  constexpr const char* inputs[] = {"persp_sample",  "persp_center",  "persp_centroid",  "persp_pull_model",
                                    "linear_sample", "linear_center", "linear_centroid", "line_stipple_tex",
                                    "pos_x_float",   "pos_y_float",   "pos_z_float",     "pos_w_float",
                                    "front_face",    "ancillary",     "sample_coverage", "pos_fixed_pt"};
  const Item& bits = pipeline[".graphics_registers"][".spi_" + name];
  if (bits.parts.empty())
    return registerIn(pipeline, number);
  int64_t mask = 0;
  for (const auto [index, input] : llvm::enumerate(inputs))
    mask |= int64_t{bits["." + std::string(input) + "_ena"].number().value_or(0) != 0} << index;
  return mask;
}

void addStage(Settings& settings, const Item& pipeline, const Stage& stage) {
  for (const auto& [name, number] : {std::pair("ps_input_ena", 0xa1b3), std::pair("ps_input_addr", 0xa1b4)})
    if (const auto inputs = stage.name == ".ps" ? pixelInputs(pipeline, name, number) : std::nullopt)
      settings[std::string("pal.") + name] = *inputs;
  settings["pal.stage" + stage.name.str()] = 1;
  addNumbers(settings, "pal", pipeline[".hardware_stages"][stage.name]);
  const std::optional<int64_t> first = registerIn(pipeline, stage.rsrc1);
  if (!first)
    return;
  settings["pal.rsrc1"] = *first;
  settings["pal.rsrc2"] = registerIn(pipeline, stage.rsrc1 + 1).value_or(0);
  if (stage.name == ".cs")
    settings["pal.compute"] = 1;
  if (const auto sizes = stage.waveSizeRegister ? registerIn(pipeline, stage.waveSizeRegister) : std::nullopt)
    settings.try_emplace("pal.wavefront_size", *sizes >> stage.wave32Bit & 1 ? 32 : 64);
}

void addMetadata(const Item* root, std::vector<MachineFunction>& functions) {
  llvm::StringMap<Settings*> named;
  for (MachineFunction& function : functions) {
    named[function.name] = &function.settings;
    if (!root)
      function.settings["metadata.unreadable"] = 1;
  }
  if (!root)
    return;
  if (!(*root)["amdhsa.kernels"].parts.empty())
    for (MachineFunction& function : functions)
      if (const auto first = function.settings.lower_bound(".amdhsa_");
          first != function.settings.end() && first->first.starts_with(".amdhsa_"))
        function.settings["metadata.lists_kernels"] = 1;
  for (const Item& kernel : (*root)["amdhsa.kernels"].parts) {
    StringRef symbol = kernel[".symbol"].text;
    Settings* settings = symbol.consume_back(".kd") ? named.lookup(symbol) : nullptr;
    if (!settings)
      continue;
    addKernel(*settings, kernel);
    for (const Item& format : (*root)["amdhsa.printf"].parts)
      (*settings)["metadata.printf." + format.text] = 1;
    if (const StringRef id = (*root)["amdhsa.target"].text; id.contains("gfx"))
      (*settings)["metadata.target." + id.substr(id.find("gfx")).str()] = 1;
    if (const auto& version = (*root)["amdhsa.version"].parts; version.size() == 2) {
      (*settings)["metadata.version.major"] = version[0].number().value_or(0);
      (*settings)["metadata.version.minor"] = version[1].number().value_or(0);
    }
    // A symbol lacks the byte that turns mangling off, and has a prefix if it is private.
    if (const StringRef name = StringRef(kernel[".name"].text).ltrim('\1');
        !name.empty() && symbol != name && symbol != ".L" + name.str())
      (*settings)["metadata.has_other_name"] = 1;
  }
  for (const Item& pipeline : (*root)["amdpal.pipelines"].parts)
    for (const Stage& stage : stages) {
      const Item& entry = pipeline[".hardware_stages"][stage.name];
      const std::string& symbol = entry[".entry_point_symbol"].text;
      const std::string& name = symbol.empty() ? entry[".entry_point"].text : symbol;
      if (Settings* settings = name.empty() ? nullptr : named.lookup(name))
        addStage(*settings, pipeline, stage);
    }
  for (const Item& pipeline : (*root)["amdpal.pipelines"].parts)
    for (const Item& function : pipeline[".shader_functions"].parts)
      if (Settings* settings = named.lookup(function.key))
        addNumbers(*settings, "callable", function);
}

} // namespace

void addYamlMetadata(std::string_view text, std::vector<MachineFunction>& functions) {
  if (nestsTooDeeply(text))
    return addMetadata(nullptr, functions);
  llvm::SourceMgr sources;
  sources.setDiagHandler([](const llvm::SMDiagnostic&, void*) {});
  const std::string terminated(text);
  llvm::yaml::Stream stream(terminated, sources);
  const Item root = itemOf(stream.begin()->getRoot(), 0);
  addMetadata(stream.failed() ? nullptr : &root, functions);
}

void addPackedMetadata(std::string_view bytes, std::vector<MachineFunction>& functions) {
  llvm::msgpack::Reader reader(bytes);
  Item root;
  const bool isRead = readItem(reader, root, 0);
  addMetadata(isRead ? &root : nullptr, functions);
}

} // namespace wavecheck
