// The commands that findings and advice name, as text and as JSON.
#pragma once

#include "report/common/json.h"
#include "sync/hazards/findings.h"

namespace barrier::report {

/// 'dispatch "blur"'.
std::string party_name(const sync::Party& party);

/// "frame.cpp:88": the caller that decides the command.
std::string location(const sync::Party& party);

/// " in Renderer::draw", where the location alone doesn't show that.
std::string in_function(const sync::Party& party);

/// A line for the wrapper that issues the command, and for the first `most` callers of its site.
std::string caller_lines(const sync::Party& party, std::size_t most, std::size_t indent);

std::string code_lines(const sync::CodeLines& code, std::size_t indent);

/// Null for no party.
/// What an observed access went through, and its line in the shader. Empty for any other.
std::string shader_line(const sync::Party& party);

Json party_json(const sync::Party& party);

} // namespace barrier::report
