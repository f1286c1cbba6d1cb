#include "sync/hazards/late_writes.h"

namespace barrier::sync {

LateWrites::LateWrites(std::span<const HostWrite> writes, PartyTable& parties,
                       std::function<void(const Fault&)> report)
    : report_(std::move(report)) {
    for (const HostWrite& write : writes) {
        const PartyId party = parties.of(write);
        for (const ByteRange& bytes : write.ranges) {
            buffers_[write.buffer].update(
                span_of(bytes), [&](Span /*span*/, Written& written) { written = {party}; });
        }
    }
}

void LateWrites::command(const Command& command, std::span<const Use> uses, const Origin& origin) {
    for (const Use& use : uses) {
        const auto buffer = buffers_.find(use.buffer);
        if (buffer == buffers_.end() || !use.reads || use.grade == Grade::Possible ||
            use.caveat != Caveat::None) {
            continue;
        }
        const AccessPairs pair =
            access_pairs(named_stages(use.stage), use.access & ~write_accesses);
        buffer->second.update(span_of(use.bytes), [&](Span /*span*/, const Written& written) {
            if (written.party != PartyId::None && !written.visible.overlaps(pair) &&
                !visible_everywhere_.overlaps(pair)) {
                report_({.kind = HazardKind::ReadAfterWrite,
                         .object = object_id(use.buffer),
                         .earlier = {.party = written.party},
                         .later = origin,
                         .use = &use,
                         .cause = "the host wrote it after the submit, which makes only earlier "
                                  "writes visible",
                         .fix = "put a barrier from Host, HostWrite before the read, or write "
                                "before submitting"});
            }
        });
    }
    const Barrier* barrier = barrier_in(command);
    const StageSet chain = chain_;
    for (const Dependency& dependency :
         barrier != nullptr ? barrier->dependencies : std::span<const Dependency>()) {
        if (!takes_host_writes(dependency) && (source_stages(dependency.src_stages) & chain) == 0) {
            continue;
        }
        chain_ |= destination_stages(dependency.dst_stages);
        const AccessPairs visible =
            access_pairs(named_stages(dependency.dst_stages), dependency.dst_access);
        if (is_global(dependency)) {
            visible_everywhere_.add(visible);
        } else if (const auto buffer = buffers_.find(dependency.buffer); buffer != buffers_.end()) {
            buffer->second.update(span_of(dependency.bytes), [&](Span /*span*/, Written& written) {
                written.visible.add(visible);
            });
        }
    }
}

} // namespace barrier::sync
