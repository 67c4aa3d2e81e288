#pragma once

#include "cli/command.h"
#include "verify/core/knowledge.h"

namespace wavecheck {

/// A command's own options, and those by which a user describes a function's inputs.
std::vector<Option> withKnowledgeOptions(std::vector<Option> options);

/// What those options say, or null if none is given. Throws InputError.
std::shared_ptr<const Knowledge> readKnowledge(const Arguments& arguments);

} // namespace wavecheck
