// What one replay of a trace has on the device.
#pragma once

#include "backends/vulkan/device/timer.h"
#include "backends/vulkan/pipelines/descriptors.h"

namespace barrier::backends::vulkan {

/// As it will be after all work submitted so far.
struct DeviceEvent {
    EventId id{};
    Owned<VkEvent> handle;
    std::string name;
    bool set = false;
    /// How it was set: in stages, or with a barrier that the wait must repeat.
    VkPipelineStageFlags stages = 0;
    std::optional<Barrier> barrier;
    /// The first batch that blocks until the host sets the event.
    std::optional<Ticket> awaited_by;
    /// The last batch that waits for the event.
    Ticket last_wait;
    /// The batch that set it last, and the events that block that batch before the set.
    Ticket set_by;
    std::vector<EventId> set_behind;
    /// A command has reset it since the host last did.
    bool reset_on_device = false;
};

struct DeviceQueries {
    Owned<VkQueryPool> handle;
    /// Whether each query will get a result from the work submitted so far.
    std::vector<bool> issued;
    Ticket last_use;
};

struct DeviceState {
    DeviceState(Device& on, Pipelines& compiled, const Objects& of, Contract rules,
                const BackendOptions& options)
        : device(on), pipelines(compiled), objects(of), contract(rules),
          memory(on, options.as_discrete), queues(on), transfers(on, memory, queues),
          resources(on, memory, transfers, of), structures(on, memory),
          descriptors(on, compiled, resources, structures, of) {
        if (options.time) {
            timer.emplace(on, options.time_labels);
        }
    }

    const Device& device;
    Pipelines& pipelines;
    const Objects& objects;
    const Contract contract;
    Memory memory;
    Queues queues;
    Transfers transfers;
    Resources resources;
    Structures structures;
    Descriptors descriptors;
    std::optional<Timer> timer;
    std::unordered_map<EventId, DeviceEvent> events;
    std::unordered_map<QueryPoolId, DeviceQueries> query_pools;
    /// The buffers in the address table, and by device queue the last batch that reads it.
    std::optional<Objects::AddressMap> published;
    std::map<std::size_t, Ticket> address_readers;

    /// Brings the address table up to date. A change waits for the work that reads it.
    void publish_addresses();

    /// These make the object at its first use.
    DeviceEvent& event(EventId id);
    DeviceQueries& queries(QueryPoolId id);
};

} // namespace barrier::backends::vulkan
