#include "verify/comparisons/work_group.h"

#include "codegen/target/cdna5.h"
#include "codegen/target/group_sizes.h"
#include "semantics/state/cluster.h"
#include "support/errors.h"
#include "verify/core/knowledge.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Function.h>

namespace wavecheck {
namespace {

using Field = GroupLaunch::Field;

std::optional<Axes> requiredSize(const llvm::Function& function) {
  const llvm::MDNode* required = function.getMetadata("reqd_work_group_size");
  if (!required || required->getNumOperands() != 3)
    return std::nullopt;
  Axes size;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const auto* number = llvm::mdconst::dyn_extract_or_null<llvm::ConstantInt>(required->getOperand(axis));
    if (!number)
      return std::nullopt;
    size[axis] = std::max<uint64_t>(1, number->getLimitedValue(largestGroup));
  }
  return size;
}

/// Unless an attribute says otherwise, these run one wave to a group.
bool isGraphicsStage(const llvm::Function& function) {
  using namespace llvm::CallingConv;
  return llvm::is_contained({AMDGPU_VS, AMDGPU_LS, AMDGPU_HS, AMDGPU_ES, AMDGPU_GS, AMDGPU_PS},
                            function.getCallingConv());
}

void narrowTo(const Knowledge& knowledge, const llvm::Function& function, GroupLaunch& group) {
  const auto refuse = [&](const std::string& option) {
    throw InputError(option + ": the attributes of @" + function.getName().str() + " rule that launch out");
  };
  if (const std::optional<Axes>& size = knowledge.groupSize) {
    if (group.size ? *group.size != *size
                   : volumeOf(*size) < group.leastItems || volumeOf(*size) > group.mostItems)
      refuse("--group-size");
    group.size = size;
  }
  if (knowledge.groups) {
    if (!std::ranges::equal(*knowledge.groups, group.mostGroups, std::less_equal()))
      refuse("--groups");
    group.groups = group.mostGroups = *knowledge.groups;
  }
}

/// The attribute gives a cluster's size, or zeros for no cluster, or 1024 thrice for one of any size. Returns
/// whether the work-group may be in one.
bool narrowClusters(const llvm::Function& function, Launch& launch) {
  constexpr const char* attribute = "amdgpu-cluster-dims";
  constexpr uint32_t anySize = 1024;
  const bool isAlone = function.getFnAttribute(attribute).getValueAsString() == "0,0,0";
  const std::vector<uint32_t> size = isAlone ? std::vector<uint32_t>(3) : numbersIn(function, attribute);
  if (size.size() == 3)
    launch.precondition = launch.precondition &
                          (size[0] == anySize ? Cluster::fixMembership(*launch.graph, true)
                                              : Cluster::fixSize(*launch.graph, {size[0], size[1], size[2]}));
  return !isAlone;
}

} // namespace

WorkGroup::WorkGroup(Graph& graph, const Subject& subject) : graph_(graph), subject_(subject) {
  const llvm::Function& function = subject.source;
  const GroupSizes sizes = groupSizesOf(function);
  group_.leastItems = sizes.least;
  group_.mostItems = sizes.most;
  if (const std::vector<uint32_t> most = numbersIn(function, "amdgpu-max-num-workgroups"); most.size() == 3)
    std::ranges::copy(most, group_.mostGroups.begin());
  group_.size = requiredSize(function);
  if (subject.knowledge)
    narrowTo(*subject.knowledge, function, group_);
  if (group_.size && volumeOf(*group_.size) <= largestGroup)
    group_.leastItems = group_.mostItems = volumeOf(*group_.size);
}

Launch WorkGroup::plainLaunch() const {
  // A work-group that is smaller than a wave fills only its first lanes.
  const bool isSmall = group_.mostItems < graph_.waveSize();
  const uint64_t lanes = isSmall ? llvm::maskTrailingOnes<uint64_t>(group_.mostItems) : 0;
  graph_.input("exec", graph_.waveSize(), Scope::Wave, {.kind = Hint::Kind::LaneMask, .number = lanes});
  Launch launch = wavecheck::plainLaunch(graph_);
  if (isSmall)
    launch.precondition = launch.precondition & eq(launch.exec & int64_t(~lanes), 0);
  launch.isOnlyWave = group_.mostItems <= graph_.waveSize() ||
                      (isGraphicsStage(subject_.source) && !groupSizesOf(subject_.source).isStated);
  return launch;
}

void WorkGroup::addGroupIds(Launch& launch) {
  const bool isPacked = subject_.target.has("architected-sgprs");
  for (unsigned axis = 0; axis < 3; ++axis) {
    const unsigned width = isPacked && axis > 0 ? 16 : 32;
    const uint32_t most = group_.mostGroups[axis];
    const bool isBounded = most < llvm::maxUIntN(width);
    const Term id =
        graph_.input(std::string("work-group.") + axisNames[axis], width, Scope::Wave,
                     isBounded ? Hint{.kind = Hint::Kind::Below, .number = most} : Hint{Hint::Kind::Integer});
    if (isBounded)
      launch.precondition = launch.precondition & ult(id, most);
    launch.workGroupId[axis] = zext(id, 32);
    group_.inputs.push_back({id, Field::GroupId, axis});
  }
  if (!isCdna5(subject_.target) || !narrowClusters(subject_.source, launch))
    return;
  // A launch that the user describes has no clusters.
  if (subject_.knowledge && (subject_.knowledge->groups || subject_.knowledge->groupSize) &&
      !subject_.source.hasFnAttribute("amdgpu-cluster-dims")) {
    launch.precondition = launch.precondition & Cluster::fixMembership(graph_, false);
    return;
  }
  const Cluster cluster(graph_);
  for (unsigned axis = 0; axis < 3; ++axis) {
    launch.workGroupId[axis] = cluster.workGroupId(axis);
    if (const uint32_t most = group_.mostGroups[axis]; most != UINT32_MAX)
      launch.precondition = launch.precondition & ult(launch.workGroupId[axis], most);
  }
}

/// Hardware numbers the work-items with X fastest, and gives each wave the next of them.
void WorkGroup::deriveItemIds(Launch& launch) {
  const Axes& size = *group_.size;
  const uint32_t waves = llvm::divideCeil(group_.mostItems, graph_.waveSize());
  Term place = laneId(graph_);
  if (waves > 1) {
    const Term wave = graph_.input("wave", llvm::Log2_32_Ceil(waves), Scope::Wave,
                                   {.kind = Hint::Kind::Below, .number = waves});
    group_.inputs.push_back({wave, Field::WaveIndex});
    place = zext(concat(wave, trunc(place, llvm::Log2_32(graph_.waveSize()))), 32);
  }
  launch.precondition = launch.precondition & (~launch.active() | ult(place, group_.mostItems));
  for (unsigned axis = 0; axis < 3; ++axis) {
    const bool isPower = llvm::isPowerOf2_32(size[axis]);
    launch.workItemId[axis] = isPower ? place & (size[axis] - 1) : urem(place, size[axis]);
    place = isPower ? lshr(place, llvm::Log2_32(size[axis])) : udiv(place, size[axis]);
  }
}

void WorkGroup::addItemIds(Launch& launch, bool needsSizes) {
  for (unsigned axis = 0; axis < 3 && needsSizes && group_.size; ++axis)
    size_[axis] = graph_.constant(16, (*group_.size)[axis]);
  if (group_.size && volumeOf(*group_.size) <= largestGroup)
    return deriveItemIds(launch);

  const bool variesInSize = needsSizes && !group_.size;
  const uint32_t total = group_.mostItems, across = total >= 256 ? 2 : 1;
  const Axes testedSize = {total / across / across, across, across};
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::string name = axisNames[axis];
    const uint32_t most = group_.size ? (*group_.size)[axis] : total;
    const uint32_t tested = variesInSize ? testedSize[axis] : most;
    Term id = graph_.constant(32, 0);
    if (most > 1) {
      const Term input =
          graph_.input("work-item." + name, llvm::Log2_32_Ceil(most), Scope::Lane,
                       {.kind = axis == 0 ? Hint::Kind::WorkItem : Hint::Kind::Below, .number = tested});
      group_.inputs.push_back({input, Field::ItemId, axis});
      id = zext(input, 32);
    }
    launch.workItemId[axis] = id;
    if (!llvm::isPowerOf2_32(most))
      launch.precondition = launch.precondition & ult(id, most);
    if (!variesInSize)
      continue;
    size_[axis] =
        graph_.input("group-size." + name, 16, Scope::Wave, {.kind = Hint::Kind::Fixed, .number = tested});
    group_.inputs.push_back({size_[axis], Field::GroupSize, axis});
    launch.precondition = launch.precondition & ult(id, zext(size_[axis], 32)) & ule(size_[axis], most);
  }
  if (variesInSize)
    launch.precondition =
        launch.precondition & ule(zext(size_[0], 32) * zext(size_[1], 32) * zext(size_[2], 32), total);
}

void WorkGroup::describe(Term& word, Field field, unsigned axis) {
  if (group_.groups && field == Field::GroupCount)
    word = word.like((*group_.groups)[axis]);
  else if (group_.groups && field == Field::GridSize)
    word = zext(size_[axis], 32) * (*group_.groups)[axis];
  else
    group_.inputs.push_back({word, field, axis});
}

void WorkGroup::finish(Launch& launch) {
  // A kernel whose required size is too large for any launch is only run wave by wave.
  if (group_.size && volumeOf(*group_.size) > largestGroup)
    return;
  const bool isGiven = subject_.knowledge && subject_.knowledge->dynamicLds;
  constexpr uint32_t dynamicAlignment = 256;
  group_.ldsEnd =
      isGiven ? llvm::alignTo(launch.staticLdsBytes, dynamicAlignment) + *subject_.knowledge->dynamicLds
              : std::max(group_.ldsEnd, launch.staticLdsBytes);
  launch.group = std::make_shared<GroupLaunch>(group_);
}

} // namespace wavecheck
