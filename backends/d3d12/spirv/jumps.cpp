// A jump out of a switch becomes a break that leaves a number, and a test of that after the switch.
#include "backends/d3d12/spirv/passes.h"

#include <algorithm>
#include <set>

namespace barrier::backends::d3d12::spirv {
namespace {

bool ends_block(spv::Op op) {
    return (op >= OpBranch && op <= OpUnreachable) || op == OpTerminateInvocation;
}

/// The operands that name a block to go on with.
std::vector<std::size_t> target_operands(const Instruction& jump) {
    if (jump.op != OpSwitch) {
        return jump.op == OpBranch              ? std::vector<std::size_t>{0}
               : jump.op == OpBranchConditional ? std::vector<std::size_t>{1, 2}
                                                : std::vector<std::size_t>{};
    }
    std::vector<std::size_t> all;
    for (std::size_t at = 1; at < jump.operands.size(); at += 2) {
        all.push_back(at);
    }
    return all;
}

struct BlockEnd {
    /// Where the construct that the block heads ends, and where its loop continues.
    Words closers;
    Words targets;
};

std::map<Id, BlockEnd> block_ends(const Module& module) {
    std::map<Id, BlockEnd> ends;
    Id block = 0;
    for (const Instruction& each : module.code) {
        block = each.op == OpLabel ? each.id : block;
        if (each.op == OpSelectionMerge) {
            ends[block].closers = {each.operands.at(0)};
        } else if (each.op == OpLoopMerge) {
            ends[block].closers = {each.operands.at(0), each.operands.at(1)};
        }
        for (const std::size_t at : target_operands(each)) {
            ends[block].targets.push_back(each.operands.at(at));
        }
    }
    return ends;
}

struct SwitchBody {
    Id header = 0;
    Id merge = 0;
    std::set<Id> blocks;
    /// The blocks outside that it jumps to, beside its merge.
    Words exits;
};

SwitchBody find_body(std::map<Id, BlockEnd>& ends, Id header) {
    std::set<Id> foreign;
    for (const auto& [block, end] : ends) {
        foreign.insert(end.closers.begin(), end.closers.end());
    }
    SwitchBody body{header, ends[header].closers.at(0), {header}};
    for (Words open{header}; !open.empty();) {
        const BlockEnd& end = ends[open.back()];
        open.pop_back();
        for (const Id closer : end.closers) {
            foreign.erase(closer);
        }
        for (const Id target : end.targets) {
            if (target == body.merge || std::ranges::count(body.exits, target) != 0) {
                continue;
            }
            if (foreign.contains(target)) {
                body.exits.push_back(target);
            } else if (body.blocks.insert(target).second) {
                open.push_back(target);
            }
        }
    }
    return body;
}

void test_exits(Module& m, const SwitchBody& body, Id taken) {
    for (std::uint32_t index = 0; index < body.exits.size(); ++index) {
        const Id is_taken = m.compare(OpIEqual, m.load(taken), m.number(index + 1));
        const Id jump = m.new_id();
        const Id onwards = m.new_id();
        m.emit(OpSelectionMerge, {onwards, 0});
        m.emit(OpBranchConditional, {is_taken, jump, onwards});
        m.label(jump);
        m.emit(OpBranch, {body.exits[index]});
        m.label(onwards);
    }
    m.emit(OpBranch, {body.merge});
}

/// Returns the number of the exit that each way of the jump took, or 0.
Words redirect(const SwitchBody& body, Instruction& jump, Id new_merge) {
    Words numbers;
    for (const std::size_t at : target_operands(jump)) {
        Id& target = jump.operands.at(at);
        const auto exit = std::ranges::find(body.exits, target);
        numbers.push_back(exit != body.exits.end() ? exit - body.exits.begin() + 1 : 0);
        target = numbers.back() != 0 || target == body.merge ? new_merge : target;
    }
    return numbers;
}

void break_instead(Module& m, const SwitchBody& body) {
    demote_phis(m, [&](Id block) {
        return block == body.merge || std::ranges::count(body.exits, block) != 0;
    });
    const Id taken = m.variable(spv::StorageClassPrivate, m.uints());
    const Id new_merge = m.new_id();
    Id block = 0;
    std::optional<Instruction> merge;
    m.rewrite([&](Instruction& each) {
        block = each.op == OpLabel ? each.id : block;
        if (each.op == OpLabel && block == body.merge) {
            m.label(new_merge);
            test_exits(m, body, taken);
        }
        if (!body.blocks.contains(block)) {
            return Module::kept;
        }
        // A merge instruction must stay right before its jump.
        if (each.op == OpSelectionMerge || each.op == OpLoopMerge) {
            merge = each;
            merge->operands.at(0) = block == body.header ? new_merge : each.operands.at(0);
            return Module::dropped;
        }
        if (!ends_block(each.op)) {
            return Module::kept;
        }
        const Words numbers = redirect(body, each, new_merge);
        const bool leaves = std::ranges::any_of(numbers, [](Id number) { return number != 0; });
        if (leaves && each.op == OpSwitch) {
            reject("a case that is the end of a loop");
        } else if (leaves && each.op == OpBranchConditional) {
            m.store(taken, m.select(each.operands[0], m.number(numbers[0]), m.number(numbers[1])));
        } else if (leaves || block == body.header) {
            m.store(taken, m.number(numbers[0]));
        }
        if (merge) {
            m.emit(*merge);
            merge.reset();
        }
        return Module::kept;
    });
}

} // namespace

void demote_phis(Module& module, const std::function<bool(Id block)>& wanted) {
    std::map<Id, Id> variables;
    std::map<Id, std::vector<std::pair<Id, Id>>> stores;
    Id block = 0;
    for (const Instruction& each : module.code) {
        block = each.op == OpLabel ? each.id : block;
        if (each.op == OpPhi && wanted(block)) {
            const Id variable = variables[each.id] =
                module.variable(spv::StorageClassPrivate, each.type);
            for (std::size_t at = 0; at + 1 < each.operands.size(); at += 2) {
                stores[each.operands[at + 1]].emplace_back(variable, each.operands[at]);
            }
        }
    }
    module.rewrite([&](const Instruction& each) {
        block = each.op == OpLabel ? each.id : block;
        if (each.op == OpSelectionMerge || each.op == OpLoopMerge || ends_block(each.op)) {
            for (const auto& [variable, value] : stores[block]) {
                module.store(variable, value);
            }
            stores.erase(block);
        }
        return variables.contains(each.id) ? module.load(variables[each.id]) : Module::kept;
    });
}

void lower_jumps_from_switches(Module& module) {
    Words headers;
    Id block = 0;
    for (const Instruction& each : module.code) {
        block = each.op == OpLabel ? each.id : block;
        if (each.op == OpSwitch) {
            headers.push_back(block);
        }
    }
    std::map<Id, BlockEnd> ends = block_ends(module);
    // The inner ones come last, and their tests are jumps out of the outer ones.
    for (; !headers.empty(); headers.pop_back()) {
        if (const SwitchBody body = find_body(ends, headers.back()); !body.exits.empty()) {
            break_instead(module, body);
            ends = block_ends(module);
        }
    }
}

} // namespace barrier::backends::d3d12::spirv
