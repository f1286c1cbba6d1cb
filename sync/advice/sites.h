// The places in the source that make barrier calls, and what each is to become.
#pragma once

#include "sync/advice/advice.h"
#include "sync/advice/call_log.h"
#include "sync/hazards/wrappers.h"

namespace barrier::sync {

struct Site {
    std::string key;
    Call call;
    /// Its arguments come from an automatic tracker, so even a call that looks fixed is not.
    bool is_tracker = false;

    /// Empty until it is edited. Then one for each of its slots.
    std::vector<EntryEdit> entries;
    bool is_edited = false;
    bool is_linked = false; ///< with another barrier on the same resource, so it can't move
    WasteKind waste = WasteKind::WideMasks;
    std::optional<std::size_t> host;
    bool moves_down = false;
    std::vector<std::size_t> guests;
    /// Sites whose edits go together lead to the same one.
    std::size_t leader = 0;

    [[nodiscard]] bool can_be_edited() const { return call.has_fixed_text() && !is_tracker; }
    [[nodiscard]] bool is_deleted() const {
        return is_edited && std::ranges::none_of(entries, &EntryEdit::stays);
    }
    /// The entries that stay, as they are to be written.
    [[nodiscard]] NamedCall edited() const;
};

struct Sites {
    Sites(const CallLog& log, const Wrappers& wrappers);

    [[nodiscard]] std::size_t leader_of(std::size_t site) const;
    void couple(std::size_t a, std::size_t b);
    [[nodiscard]] const Site* find(const std::string& key) const;

    std::vector<Site> all;
    std::vector<std::size_t> of_call;
    std::map<std::string, std::size_t> by_key;
};

/// The entry with the edit's masks.
Dependency edited_entry(Dependency entry, const EntryEdit& edit);

/// Where in the program's own code a party's barrier call is made, whoever asked for it.
std::string innermost_key(const Party& party);

} // namespace barrier::sync
