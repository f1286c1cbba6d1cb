#include "replay/run/ownership_transfers.h"

#include "format/commands.h"
#include "format/io/trace_reader.h"

namespace barrier::replay {
namespace {

class HandoverSearch {
public:
    explicit HandoverSearch(const Objects& objects) : objects_(objects) {}

    void see(const Queue& queue) {
        if (found_.families.try_emplace(queue.family, queue.kind).first->second != queue.kind) {
            has_mixed_family_ = true;
        }
    }

    void see(const CommandList& list) {
        for (const Command& command : list.commands) {
            if (const auto* call = std::get_if<Barrier>(&command.op)) {
                for (const Dependency& dependency : call->dependencies) {
                    note(dependency);
                }
            }
        }
    }

    void see(const HostWrite& write) { reach(write.buffer); }
    void see(const HostImageWrite& write) { copied_images_.insert(write.image); }

    void see(const Output& output) {
        reach(output.buffer);
        copied_images_.insert(output.image);
    }

    template <class Other> void see(const Other& /*record*/) {}

    backends::OwnershipTransfers finish() {
        std::erase_if(found_.buffers, [&](BufferId id) { return copied_buffers_.contains(id); });
        std::erase_if(found_.images, [&](ImageId id) { return copied_images_.contains(id); });
        return has_mixed_family_ ? backends::OwnershipTransfers{} : std::move(found_);
    }

private:
    void note(const Dependency& dependency) {
        if (!transfers_ownership(dependency)) {
            return;
        }
        const Buffer* buffer = objects_.find(dependency.buffer);
        if (buffer != nullptr && !buffer->concurrent) {
            found_.buffers.insert(buffer->id);
        }
        // It takes the replay's own queue to put an image into any other first layout.
        const Image* image = objects_.find(dependency.image);
        if (image != nullptr && !image->concurrent && image->initial_layout == Layout::Undefined) {
            found_.images.insert(image->id);
        }
    }

    void reach(BufferId id) {
        if (id != BufferId::None && !objects_.get(id).host_visible) {
            copied_buffers_.insert(id);
        }
    }

    const Objects& objects_;
    backends::OwnershipTransfers found_;
    std::set<BufferId> copied_buffers_;
    std::set<ImageId> copied_images_;
    bool has_mixed_family_ = false;
};

} // namespace

backends::OwnershipTransfers find_ownership_transfers(TraceReader& trace) {
    HandoverSearch search(trace.objects());
    while (const Record* record = trace.next()) {
        std::visit([&](const auto& each) { search.see(each); }, *record);
    }
    return search.finish();
}

} // namespace barrier::replay
