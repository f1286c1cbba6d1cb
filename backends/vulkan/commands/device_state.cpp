#include "backends/vulkan/commands/device_state.h"

#include "format/error.h"

namespace barrier::backends::vulkan {

DeviceEvent& DeviceState::event(EventId id) {
    DeviceEvent& result = events[id];
    if (result.handle == VK_NULL_HANDLE) {
        const VkEventCreateInfo info{VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
        result.handle = device.create(vkCreateEvent, info, vkDestroyEvent, "create an event");
        result.id = id;
        result.name = objects.name(id);
    }
    return result;
}

void DeviceState::publish_addresses() {
    if (published == objects.addressed()) {
        return;
    }
    std::vector<AddressSpan> spans;
    for (const auto& [address, id] : objects.addressed()) {
        spans.push_back(
            {address, address + objects.get(id).size, resources.buffer(id).address - address});
    }
    for (const auto& reader : address_readers) {
        queues.wait(reader.second);
    }
    pipelines.addresses.assign(spans);
    published = objects.addressed();
}

DeviceQueries& DeviceState::queries(QueryPoolId id) {
    DeviceQueries& result = query_pools[id];
    if (result.handle != VK_NULL_HANDLE) {
        return result;
    }
    const QueryPool& pool = objects.get(id);
    const bool of_feedback = pool.type == QueryType::TransformFeedbackStream;
    const bool of_primitives = pool.type == QueryType::PrimitivesGenerated;
    device.require("transformFeedback", of_feedback);
    device.require("primitivesGeneratedQuery", of_primitives);
    if (pool.type > QueryType::Timestamp && !measures_structures(pool.type) && !of_feedback &&
        !of_primitives) {
        throw Unavailable("replay can't run queries of type " + to_string(pool.type));
    }
    device.require("accelerationStructure", measures_structures(pool.type));
    device.require("rayTracingMaintenance1",
                   measures_structures(pool.type) &&
                       pool.type > QueryType::AccelerationStructureSerializationSize);
    device.require("pipelineStatisticsQuery", pool.type == QueryType::PipelineStatistics);
    const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = static_cast<VkQueryType>(pool.type),
                                     .queryCount = pool.count,
                                     .pipelineStatistics = raw(pool.statistics)};
    result.handle =
        device.create(vkCreateQueryPool, info, vkDestroyQueryPool, "create a query pool");
    result.issued.resize(pool.count);
    vkResetQueryPool(device, result.handle, 0, pool.count);
    return result;
}

} // namespace barrier::backends::vulkan
