#pragma once

#include "codegen/read/assembly.h"

// gfx1250 has 1,024 VGPRs, but an instruction names one by eight bits. MODE holds two more bits, the bank,
// for the result and for each of three sources (CDNA 5 guide, 3.3.2.3).
namespace wavecheck {

/// The lowest of MODE's eight bits for banks.
constexpr unsigned firstBankBit = 12;

/// MODE's eight bits, from the operand of s_set_vgpr_msb, which lists the same banks in another order.
constexpr uint8_t banksSetBy(int64_t operand) { return uint8_t((operand & 0x3f) << 2 | (operand >> 6 & 3)); }

/// The modifier that marks each s_setreg whose effect on the banks has been followed.
constexpr std::string_view banksFollowed = "banks_followed";

/// Gives each VGPR operand its whole number, for a function that starts with all banks at 0. Where paths
/// disagree on a bank that is used, the function becomes unreadable. `processor` may be empty.
void resolveVgprBanks(MachineFunction& function, std::string_view processor);

} // namespace wavecheck
