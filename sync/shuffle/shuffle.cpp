// The units and what orders them make a graph, and a shuffle is one of its topological orders.
#include "sync/shuffle/shuffle.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <map>
#include <queue>
#include <tuple>
#include <utility>

#include "format/commands.h"
#include "sync/shuffle/units.h"

namespace barrier::sync {
namespace {

using Nodes = std::vector<std::uint32_t>;

/// SplitMix64. The standard's distributions differ between libraries.
std::uint64_t next_random(std::uint64_t& state) {
    std::uint64_t bits = state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

struct Node {
    const ShuffleUnit* unit = nullptr; ///< null in a node that only gathers others
    Nodes next;                        ///< all are younger than this node
    std::uint32_t unmet = 0;
};

class OrderGraph {
public:
    OrderGraph(const Objects& objects, const std::vector<ShuffleUnit>& units) : objects_(objects) {
        Nodes unpublished;
        for (const ShuffleUnit& unit : units) {
            // The parts of one barrier don't chain with each other.
            if (!unit.simultaneous) {
                for (const std::uint32_t node : std::exchange(unpublished, {})) {
                    publish(node);
                }
            }
            unpublished.push_back(add_unit(unit));
        }
    }

    std::vector<Node> take() { return std::move(nodes_); }

private:
    struct Line {
        Nodes exclusive;
        Nodes shared; ///< since the last exclusive turn
    };

    template <class F> static void for_each_stage(StageSet stages, const F& visit) {
        for (; stages != 0; stages &= stages - 1) {
            visit(std::countr_zero(stages));
        }
    }

    std::uint32_t add_node(const ShuffleUnit* unit, const Nodes& earlier) {
        const auto node = static_cast<std::uint32_t>(nodes_.size());
        nodes_.push_back({unit, {}, static_cast<std::uint32_t>(earlier.size())});
        for (const std::uint32_t before : earlier) {
            nodes_[before].next.push_back(node);
        }
        return node;
    }

    /// Folds the list into one node first, which keeps the number of edges linear.
    void follow(Nodes& list, Nodes& earlier) {
        if (list.size() > 1) {
            list = {add_node(nullptr, list)};
        }
        earlier.insert(earlier.end(), list.begin(), list.end());
    }

    /// Layout transitions keep their order, which matters where two images share memory.
    void follow_aliases(ObjectId object, Nodes& earlier) {
        const Image* image = objects_.find(static_cast<ImageId>(object));
        if (image == nullptr || image->heap == HeapId::None) {
            return;
        }
        auto& neighbours = placed_[image->heap];
        neighbours.emplace(object, image);
        for (const auto& [id, other] : neighbours) {
            if (other->heap_offset < image->heap_offset + image->heap_size &&
                image->heap_offset < other->heap_offset + other->heap_size) {
                follow(lines_[id].exclusive, earlier);
            }
        }
    }

    std::uint32_t add_unit(const ShuffleUnit& unit) {
        Nodes earlier;
        for_each_stage(unit.waits_for, [&](int stage) { follow(reached_[stage], earlier); });
        for_each_stage(unit.works_in, [&](int stage) { follow(blocking_[stage], earlier); });
        for (const Turn& turn : unit.turns) {
            follow(lines_[turn.object].exclusive, earlier);
            if (!turn.shared) {
                follow(lines_[turn.object].shared, earlier);
                follow_aliases(turn.object, earlier);
            }
        }
        const std::uint32_t node = add_node(&unit, earlier);
        for (const Turn& turn : unit.turns) {
            if (turn.shared) {
                lines_[turn.object].shared.push_back(node);
            } else {
                lines_[turn.object] = {{node}, {}};
            }
        }
        return node;
    }

    void publish(std::uint32_t node) {
        const ShuffleUnit& unit = *nodes_[node].unit;
        for_each_stage(unit.works_in | unit.blocks,
                       [&](int stage) { reached_[stage].push_back(node); });
        for_each_stage(unit.blocks, [&](int stage) { blocking_[stage].push_back(node); });
    }

    const Objects& objects_;
    std::vector<Node> nodes_;
    std::array<Nodes, stage_count> reached_; ///< by stage: what a barrier from that stage waits for
    std::array<Nodes, stage_count> blocking_; ///< by stage: what work in that stage waits for
    std::map<ObjectId, Line> lines_;
    std::map<HeapId, std::map<ObjectId, const Image*>> placed_;
};

enum class Hurry : std::uint8_t {
    Nothing, ///< of the units that may run, the last one does
    Last,    ///< the last unit, then the one before it, and so on
    Stage,   ///< the work of some stages, so that it overtakes all other work that it can
    Random
};

struct Strategy {
    Hurry hurry;
    Stage stages{};
};

constexpr Strategy strategies[] = {
    {Hurry::Random},
    {Hurry::Nothing},
    {Hurry::Last},
    {Hurry::Stage, Stage::ComputeShader},
    {Hurry::Stage, Stage::FragmentShader},
    {Hurry::Stage, Stage::Copy},
    {Hurry::Stage, Stage::Clear | Stage::Blit | Stage::Resolve},
    {Hurry::Random},
};

/// The lowest runs first. A node takes on the urgency of those that wait for it.
struct Rank {
    std::uint64_t urgency = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t tie = 0;
};

std::vector<Rank> rank(const std::vector<Node>& nodes, Strategy strategy, std::uint64_t& random) {
    std::vector<Rank> ranks(nodes.size());
    std::uint64_t barriers = 0;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        const ShuffleUnit* unit = nodes[i].unit;
        if (unit == nullptr) {
            continue;
        }
        const std::uint64_t from_end = nodes.size() - i;
        const bool by_chance = strategy.hurry == Hurry::Stage || strategy.hurry == Hurry::Random;
        ranks[i].tie = by_chance ? next_random(random) : from_end;
        barriers += unit->blocks != 0 ? 1 : 0;
        if (strategy.hurry == Hurry::Random) {
            ranks[i].urgency = next_random(random);
        } else if (strategy.hurry == Hurry::Last) {
            ranks[i].urgency = from_end;
        } else if ((unit->works_in & named_stages(strategy.stages)) != 0) {
            ranks[i].urgency = barriers;
        }
    }
    for (std::size_t i = nodes.size(); i-- > 0;) {
        for (const std::uint32_t next : nodes[i].next) {
            ranks[i].urgency = std::min(ranks[i].urgency, ranks[next].urgency);
        }
    }
    return ranks;
}

} // namespace

std::vector<const Command*> Shuffler::order(const Objects& objects, const Submission& submission) {
    std::vector<const Command*> commands;
    for_each_command(objects, submission, [&](const Command& command) {
        if (is_label(command)) {
            commands.push_back(&command);
        }
    });

    barrier_parts_.clear();
    const std::vector<ShuffleUnit> units = shuffle_units(objects, submission, barrier_parts_);
    std::vector<Node> nodes = OrderGraph(objects, units).take();
    const std::vector<Rank> ranks = rank(nodes, strategies[seed_ % std::size(strategies)], random_);

    using Candidate = std::tuple<std::uint64_t, std::uint64_t, std::uint32_t>;
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> ready;
    const auto offer = [&](std::uint32_t node) {
        if (nodes[node].unmet == 0) {
            ready.emplace(ranks[node].urgency, ranks[node].tie, node);
        }
    };
    for (std::uint32_t node = 0; node < nodes.size(); ++node) {
        offer(node);
    }
    while (!ready.empty()) {
        const Node& node = nodes[std::get<2>(ready.top())];
        ready.pop();
        if (node.unit != nullptr) {
            commands.insert(commands.end(), node.unit->commands.begin(), node.unit->commands.end());
        }
        for (const std::uint32_t next : node.next) {
            --nodes[next].unmet;
            offer(next);
        }
    }
    return commands;
}

} // namespace barrier::sync
