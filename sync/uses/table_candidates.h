// What an index into a large array of descriptors may reach. A table often repeats a few resources,
// and differs from the table before it in one part, so each part is summed up once.
#pragma once

#include "format/objects.h"

namespace barrier::sync {

class TableCandidates {
public:
    explicit TableCandidates(const Objects& objects) : objects_(objects) {}

    /// The descriptors of a binding, each once, and with ranges that touch joined. Their elements
    /// mean nothing. Valid until the next call.
    const std::vector<Descriptor>& of(BindGroupId group, std::uint32_t binding);

private:
    const std::vector<Descriptor>& summary(BindGroupId group, std::uint32_t binding);

    const Objects& objects_;
    std::map<std::pair<BindGroupId, std::uint32_t>, std::vector<Descriptor>> summaries_;
    std::size_t held_ = 0;
};

} // namespace barrier::sync
