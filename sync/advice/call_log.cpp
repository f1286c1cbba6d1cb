#include "sync/advice/call_log.h"

namespace barrier::sync {

bool have_one_text(const Dependency& a, const Dependency& b, Dialect dialect) {
    const auto masks = [](const Dependency& d) {
        return std::tuple(d.src_stages, d.src_access, d.dst_stages, d.dst_access, d.native_src_sync,
                          d.native_dst_sync, d.native_src_access, d.native_dst_access, d.discard,
                          d.image != ImageId::None, d.buffer != BufferId::None);
    };
    return masks(a) == masks(b) &&
           (traits(dialect).names_stages || (a.native_old_layout == b.native_old_layout &&
                                             a.native_new_layout == b.native_new_layout));
}

void Slot::add(const Slot& other) {
    const Dependency& ours = written.dependency;
    const Dependency& theirs = other.written.dependency;
    written.resource_varies |=
        other.written.resource_varies || written.resource != other.written.resource;
    written.range_varies |=
        other.written.range_varies || ours.range != theirs.range || ours.bytes != theirs.bytes;
    written.layouts_vary |= other.written.layouts_vary || ours.old_layout != theirs.old_layout ||
                            ours.new_layout != theirs.new_layout ||
                            ours.native_old_layout != theirs.native_old_layout ||
                            ours.native_new_layout != theirs.native_new_layout;
    widen(needed, other.needed);
    for (bool Slot::*flag :
         {&Slot::orders_others, &Slot::is_used, &Slot::keeps_source, &Slot::keeps_destination,
          &Slot::saw_before, &Slot::saw_after, &Slot::is_near_a_write}) {
        this->*flag |= other.*flag;
    }
    transitions += other.transitions;
    overwritten += other.overwritten;
}

NamedCall Call::written() const {
    NamedCall call{.dialect = dialect};
    for (const Slot& slot : slots) {
        call.entries.push_back(slot.written);
    }
    return call;
}

void Call::add(const Call& other) {
    varies =
        varies || other.varies || dialect != other.dialect || slots.size() != other.slots.size();
    for (std::size_t entry = 0; !varies && entry < slots.size(); ++entry) {
        varies = !have_one_text(slots[entry].written.dependency,
                                other.slots[entry].written.dependency, dialect);
        slots[entry].add(other.slots[entry]);
    }
    pin = pin != Pin::None ? pin : other.pin;
    is_needed |= other.is_needed;
    loops_over_parts |= other.loops_over_parts;
    runs += other.runs;
    budgeted_runs += other.budgeted_runs;
    for (Examples Call::*examples : {&Call::idle, &Call::wide, &Call::adjacent, &Call::repeated}) {
        (this->*examples).add(other.*examples);
    }
    reuses += other.reuses;
    if (other.reused_bytes > reused_bytes) {
        reused_bytes = other.reused_bytes;
        reused = other.reused;
    }
    left_idle = left_idle ? left_idle : other.left_idle;
}

} // namespace barrier::sync
