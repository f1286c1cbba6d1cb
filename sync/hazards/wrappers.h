// Finds the caller that decides a command, among the functions that only pass it on.
#pragma once

#include <map>
#include <set>

#include "sync/hazards/findings.h"

namespace barrier::sync {

/// A function is a wrapper if all that goes through it is one kind of command, and either its name
/// says so, or it has one such call and several callers.
class Wrappers {
public:
    /// `named` are patterns for functions or files that are wrappers whatever they do.
    explicit Wrappers(std::vector<std::string> named = {}) : named_(std::move(named)) {}

    void learn(std::span<const Party> parties);

    /// Sets `wrappers`, by all that has been learned.
    void mark(Party& party) const;
    void mark(Findings& findings) const;

private:
    struct Function {
        std::set<std::string> commands;
        std::set<std::string> calls;
        std::set<std::string> callers;
    };

    [[nodiscard]] bool is_wrapper(const StackFrame& frame) const;

    std::vector<std::string> named_;
    std::map<std::string, Function> functions_;
};

/// What an edit applies to: one kind of command at one place in the source. Without a call site,
/// its position in its submission stands in.
std::string site_key(const Party& party);

/// Joins the hazards that differ only in their resource, label or pipeline, or in callers above
/// their sites.
std::vector<Hazard> one_for_each_cause(const std::vector<Hazard>& hazards);

} // namespace barrier::sync
