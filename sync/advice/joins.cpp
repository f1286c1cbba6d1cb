#include "sync/advice/joins.h"

#include "sync/advice/narrowing.h"

namespace barrier::sync {
namespace {

constexpr std::size_t most_guests = 8;
constexpr std::ptrdiff_t farthest = 64;

struct Move {
    std::size_t host = 0;
    bool down = false;
    auto operator<=>(const Move&) const = default; // NOLINT(modernize-use-nullptr)
};

/// How a move suits the runs of its guest.
struct Fit {
    std::uint64_t runs = 0;
    /// For each run of the host, how many of the guest's it takes.
    std::map<const Placement*, std::uint64_t> taken;
};

bool can_take_part(const Site& site) {
    return site.can_be_edited() && !site.is_deleted() && !site.entries.empty() &&
           traits(site.call.dialect).has_global_barriers;
}

/// Another function has no variable for what the guest takes from its own.
bool can_be_written_at(const Site& guest, const Site& host) {
    const StackFrame* from = guest.call.party.site();
    const StackFrame* to = host.call.party.site();
    return guest.call.dialect == host.call.dialect &&
           (from == nullptr || to == nullptr || from->function == to->function ||
            std::ranges::none_of(guest.call.slots, [](const Slot& slot) {
                const NamedDependency& entry = slot.written;
                return entry.resource_varies || entry.range_varies || entry.layouts_vary;
            }));
}

class Joins {
public:
    Joins(Sites& sites, const CallLog& log)
        : sites_(sites), fits_(sites.all.size()), placed_(sites.all.size()) {
        for (const auto& entry : log.submissions) {
            std::vector<const Placement*> kept;
            for (const Placement& placement : entry.second) {
                if (can_take_part(sites.all[sites.of_call[placement.call]])) {
                    kept.push_back(&placement);
                    ++placed_[sites.of_call[placement.call]];
                }
            }
            for (std::ptrdiff_t index = 0; index < std::ssize(kept); ++index) {
                look_around(kept, index, 1);
                look_around(kept, index, -1);
            }
        }
    }

    /// Takes the hosts that can't move themselves first, then those with the most guests.
    void run() {
        std::map<std::size_t, std::vector<std::pair<std::size_t, bool>>> guests;
        std::vector<bool> can_move(sites_.all.size());
        for (std::size_t guest = 0; guest < fits_.size(); ++guest) {
            for (const auto& [move, fit] : fits_[guest]) {
                const auto is_even = [&, &fit = fit](const auto& each) {
                    return each.second == fit.taken.begin()->second;
                };
                if (fit.runs == placed_[guest] && fit.taken.size() == placed_[move.host] &&
                    std::ranges::all_of(fit.taken, is_even)) {
                    guests[move.host].emplace_back(guest, move.down);
                    can_move[guest] = true;
                }
            }
        }
        std::vector<std::size_t> hosts;
        hosts.reserve(guests.size());
        for (const auto& entry : guests) {
            hosts.push_back(entry.first);
        }
        std::ranges::stable_sort(hosts, std::greater(), [&](std::size_t host) {
            return std::pair(!can_move[host], guests[host].size());
        });
        for (const std::size_t host : hosts) {
            for (const auto& [guest, down] : guests[host]) {
                take(host, guest, down);
            }
        }
    }

private:
    void look_around(const std::vector<const Placement*>& kept, std::ptrdiff_t index,
                     std::ptrdiff_t step) {
        const Placement& run = *kept[index];
        const std::size_t guest = sites_.of_call[run.call];
        const Site& site = sites_.all[guest];
        std::set<std::size_t> seen{guest};
        for (std::ptrdiff_t at = index + step;
             !site.is_linked && at >= 0 && at < std::ssize(kept) &&
             std::abs(at - index) <= farthest;
             at += step) {
            const Placement& other = *kept[at];
            const std::size_t host = sites_.of_call[other.call];
            // What a state permits is the Recorder's to judge, so it passes no work.
            if (other.list != run.list || other.command < run.earliest ||
                other.command > run.latest ||
                (other.stretch != run.stretch && !traits(site.call.dialect).names_stages)) {
                break;
            }
            if (seen.insert(host).second && can_be_written_at(site, sites_.all[host])) {
                Fit& fit = fits_[guest][{host, step > 0}];
                ++fit.runs;
                ++fit.taken[&other];
            }
        }
    }

    void take(std::size_t host_index, std::size_t guest_index, bool down) {
        Site& host = sites_.all[host_index];
        Site& guest = sites_.all[guest_index];
        if (host.host || guest.host || !guest.guests.empty() || host.guests.size() == most_guests) {
            return;
        }
        guest.host = host_index;
        guest.moves_down = down;
        guest.waste = WasteKind::Mergeable;
        host.guests.push_back(guest_index);
        host.is_edited = guest.is_edited = true;
        sites_.couple(host_index, guest_index);
    }

    Sites& sites_;
    std::vector<std::map<Move, Fit>> fits_;
    std::vector<std::uint64_t> placed_;
};

} // namespace

void join(Sites& sites, const CallLog& log) {
    Joins(sites, log).run();
    for (Site& host : sites.all) {
        std::vector<Site*> together{&host};
        for (const std::size_t guest : host.guests) {
            together.push_back(&sites.all[guest]);
        }
        // Direct3D's entries each have their own syncs, which may be wider than our words for them.
        if (together.size() > 1 && !traits(host.call.dialect).is_d3d12) {
            round_together(together);
        }
    }
}

} // namespace barrier::sync
