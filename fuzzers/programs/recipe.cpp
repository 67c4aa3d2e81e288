#include "fuzzers/programs/recipe.h"

#include "fuzzers/programs/construct.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace wavecheck::programs {
namespace {

constexpr size_t comfortableSize = 14;
constexpr unsigned deepestRead = 32;

struct Position {
  Block* block;
  size_t index;

  Block::iterator at() const { return block->begin() + static_cast<ptrdiff_t>(index); }
};

void addPositions(Block& block, std::vector<Position>& positions) {
  for (size_t index = 0; index < block.size(); ++index) {
    positions.push_back({&block, index});
    for (Block& inner : block[index].blocks)
      addPositions(inner, positions);
  }
}

/// In the order of the text.
std::vector<Position> positionsIn(Recipe& recipe) {
  std::vector<Position> positions;
  addPositions(recipe.body, positions);
  return positions;
}

void visit(const Block& block, llvm::function_ref<void(const Step&)> see) {
  for (const Step& step : block) {
    see(step);
    for (const Block& inner : step.blocks)
      visit(inner, see);
  }
}

void print(const Block& block, std::string& text) {
  llvm::ListSeparator space(" ");
  for (const Step& step : block) {
    text += llvm::StringRef(space);
    text += (step.construct->name + ":" + llvm::Twine(step.seed)).str();
    for (const Block& inner : step.blocks) {
      text += &inner == step.blocks.data() ? '(' : '|';
      print(inner, text);
    }
    text += step.blocks.empty() ? "" : ")";
  }
}

const Construct* constructNamed(llvm::StringRef name) {
  for (const Family family : families())
    for (const Construct& construct : family)
      if (construct.name == name)
        return &construct;
  return nullptr;
}

bool parse(llvm::StringRef& text, Block& block, unsigned depth) {
  for (text = text.ltrim(); !text.empty() && llvm::isAlpha(text.front()); text = text.ltrim()) {
    const auto [name, rest] = text.split(':');
    text = rest;
    Step& step = block.emplace_back(Step{.construct = constructNamed(name)});
    if (text.consumeInteger(10, step.seed) || depth > deepestRead)
      return false;
    if (!text.consume_front("("))
      continue;
    for (bool more = true; more; more = text.consume_front("|"))
      if (!parse(text, step.blocks.emplace_back(), depth + 1))
        return false;
    if (!text.consume_front(")"))
      return false;
  }
  return true;
}

Step openStep(Dice& dice) { return {.seed = dice.below(UINT32_MAX)}; }

void unwrap(const Position& position) {
  const std::vector<Block> blocks = std::move(position.at()->blocks);
  auto next = position.block->erase(position.at());
  for (const Block& inner : llvm::reverse(blocks))
    next = position.block->insert(next, inner.begin(), inner.end());
}

void mutateOnce(Recipe& recipe, Recipe donor, Dice& dice) {
  const std::vector<Position> positions = positionsIn(recipe);
  if (positions.empty())
    return recipe.body.push_back(openStep(dice));
  const Position position = dice.among(positions);
  switch (positions.size() > comfortableSize && dice.percent(60) ? 0 : dice.below(8)) {
  case 0: position.block->erase(position.at()); break;
  case 1: *position.at() = openStep(dice); break;
  case 2: position.at()->seed = openStep(dice).seed; break;
  case 3: recipe.seed = openStep(dice).seed; break;
  case 4: {
    Step outer = openStep(dice);
    outer.construct = &dice.among(dice.pick({controlConstructs(), callConstructs(), registerConstructs()}));
    outer.blocks = {{*position.at()}};
    *position.at() = std::move(outer);
    break;
  }
  case 5:
    if (!donor.body.empty())
      position.block->insert(position.at(), *dice.among(positionsIn(donor)).at());
    break;
  default: position.block->insert(position.at() + dice.below(2), openStep(dice));
  }
}

} // namespace

const std::vector<Family>& families() {
  static const std::vector<Family> all{arithmeticConstructs(), controlConstructs(), memoryConstructs(),
                                       atomicConstructs(),     bufferConstructs(),  callConstructs(),
                                       registerConstructs(),   laneConstructs(),    matrixConstructs(),
                                       shaderConstructs()};
  return all;
}

Recipe Recipe::fresh(Dice& dice) {
  Recipe recipe{.seed = openStep(dice).seed, .body = Block(dice.between(2, 5))};
  for (Step& step : recipe.body)
    step = openStep(dice);
  return recipe;
}

std::optional<Recipe> Recipe::read(std::string_view text) {
  llvm::StringRef rest = text;
  Recipe recipe;
  if (rest.consumeInteger(10, recipe.seed) || !parse(rest, recipe.body, 0) || !rest.empty())
    return std::nullopt;
  return recipe;
}

std::string Recipe::text() const {
  std::string text = std::to_string(seed) + " ";
  print(body, text);
  return text;
}

size_t Recipe::size() const {
  size_t count = 0;
  visit(body, [&](const Step&) { ++count; });
  return count;
}

std::vector<std::string> Recipe::constructs() const {
  std::vector<std::string> names;
  visit(body, [&](const Step& step) { names.push_back(step.construct->name.str()); });
  llvm::sort(names);
  names.erase(llvm::unique(names), names.end());
  return names;
}

Recipe mutated(Recipe recipe, const Recipe& donor, Dice& dice) {
  for (unsigned count = dice.pick({1, 2, 2, 3, 4}); count > 0; --count)
    mutateOnce(recipe, donor, dice);
  return recipe;
}

Recipe shrunk(Recipe recipe, llvm::function_ref<bool(Recipe&)> fails) {
  const auto attempt = [&](size_t index, bool keepsInside) {
    Recipe candidate = recipe;
    const Position position = positionsIn(candidate)[index];
    if (keepsInside && llvm::all_of(position.at()->blocks, [](const Block& inner) { return inner.empty(); }))
      return false;
    if (!keepsInside)
      position.at()->blocks.clear();
    unwrap(position);
    if (candidate.body.empty() || !fails(candidate))
      return false;
    recipe = std::move(candidate);
    return true;
  };
  for (const bool keepsInside : {false, true})
    for (size_t index = 0; index < recipe.size();)
      index += attempt(index, keepsInside) ? 0 : 1;
  return recipe;
}

} // namespace wavecheck::programs
