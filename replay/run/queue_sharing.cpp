#include "replay/run/queue_sharing.h"

#include <unordered_map>

#include "format/commands.h"
#include "format/image_twins.h"
#include "format/io/trace_reader.h"
#include "format/reflect.h"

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

    void see(const Image& image) {
        twins_.define(image);
        // It takes the replay's own queue to put an image into any other first layout.
        if (image.initial_layout != Layout::Undefined) {
            copy(image.id);
        }
    }

    void see(const Retire& retire) {
        for (const ObjectId id : retire.objects) {
            twins_.retire(id);
            named_by_.erase(id);
        }
    }

    void see(const Submission& submission) {
        for (const CommandListId list : submission.lists) {
            use(object_id(list), objects_.get(submission.queue).kind);
        }
    }

    void see(const Present& present) {
        use(object_id(present.image), objects_.get(present.queue).kind);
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
    void see(const HostImageWrite& write) { copy(write.image); }

    void see(const Output& output) {
        reach(output.buffer);
        copy(output.image);
    }

    template <class Other> void see(const Other& /*record*/) {}

    backends::QueueSharing finish(Contract contract) {
        std::erase_if(found_.buffers, [&](BufferId id) { return copied_buffers_.contains(id); });
        std::erase_if(found_.images, [&](ImageId id) { return copied_images_.contains(id); });
        // Under the other contract, no queue owns anything.
        if (has_mixed_family_ || contract != Contract::Vulkan) {
            return {.users = std::move(found_.users)};
        }
        return std::move(found_);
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
        const Image* image = objects_.find(dependency.image);
        if (image != nullptr && !image->concurrent) {
            found_.images.insert(twins_.first_of(image->id));
        }
    }

    void use(ObjectId id, QueueKind kind) {
        if (!named_by_[id].insert(kind).second) {
            return;
        }
        const Record& object = *objects_.find_record(id);
        if (const auto* image = std::get_if<Image>(&object)) {
            found_.users[twins_.first_of(image->id)].insert(kind);
        }
        for (const ObjectId named : references(object)) {
            use(named, kind);
        }
    }

    void copy(ImageId id) {
        if (id != ImageId::None) {
            copied_images_.insert(twins_.first_of(id));
            use(object_id(id), QueueKind::Graphics);
        }
    }

    void reach(BufferId id) {
        if (id != BufferId::None && !objects_.get(id).host_visible) {
            copied_buffers_.insert(id);
        }
    }

    const Objects& objects_;
    backends::QueueSharing found_;
    ImageTwins twins_;
    std::unordered_map<ObjectId, std::set<QueueKind>> named_by_;
    std::set<BufferId> copied_buffers_;
    std::set<ImageId> copied_images_;
    bool has_mixed_family_ = false;
};

} // namespace

backends::QueueSharing find_queue_sharing(TraceReader& trace) {
    HandoverSearch search(trace.objects());
    while (const Record* record = trace.next()) {
        std::visit([&](const auto& each) { search.see(each); }, *record);
    }
    return search.finish(trace.info().contract);
}

} // namespace barrier::replay
