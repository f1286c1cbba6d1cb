// Query pools and their commands.
#include "capture/layer/state/capture.h"

namespace barrier::layer {
namespace {

QueryPoolId query_pool_id(CommandBuffer& recording, VkQueryPool handle) {
    return recording.capture->commands.query_pools.get(handle).pool.id;
}

} // namespace

void create_query_pool(Capture& capture, const VkQueryPoolCreateInfo* info, VkQueryPool* handle) {
    QueryPool pool{.type = static_cast<QueryType>(info->queryType), .count = info->queryCount};
    if (pool.type == QueryType::PipelineStatistics) {
        pool.statistics = known_flags<QueryPipelineStatistic>(info->pipelineStatistics);
    }
    pool.id = capture.builder.define(pool);
    capture.commands.query_pools.add(*handle, {pool, std::vector<QueuePoint>(pool.count)});
    // Its only flag has it start out reset.
    if (info->flags != 0) {
        reset_query_pool(capture, *handle, 0, pool.count);
    }
}

void destroy_query_pool(Capture& capture, VkQueryPool handle) {
    if (const QueryPoolState* state = capture.commands.query_pools.find(handle)) {
        capture.retire(state->pool.id);
        capture.commands.query_pools.erase(handle);
    }
}

void reset_query_pool(Capture& capture, VkQueryPool handle, std::uint32_t first,
                      std::uint32_t count) {
    capture.builder.write(
        HostResetQueries{capture.commands.query_pools.get(handle).pool.id, first, count});
}

void cmd_reset_query_pool(CommandBuffer& recording, VkQueryPool pool, std::uint32_t first,
                          std::uint32_t count) {
    recording.add(ResetQueries{query_pool_id(recording, pool), first, count});
}

void cmd_begin_query_indexed(CommandBuffer& recording, VkQueryPool pool, std::uint32_t query,
                             VkQueryControlFlags flags, std::uint32_t stream) {
    recording.add(BeginQuery{query_pool_id(recording, pool), query,
                             (flags & VK_QUERY_CONTROL_PRECISE_BIT) != 0, stream});
}

void cmd_end_query_indexed(CommandBuffer& recording, VkQueryPool pool, std::uint32_t query,
                           std::uint32_t stream) {
    recording.add(EndQuery{query_pool_id(recording, pool), query, stream});
    recording.queries.push_back({pool, query});
}

void cmd_begin_query(CommandBuffer& recording, VkQueryPool pool, std::uint32_t query,
                     VkQueryControlFlags flags) {
    cmd_begin_query_indexed(recording, pool, query, flags, 0);
}

void cmd_end_query(CommandBuffer& recording, VkQueryPool pool, std::uint32_t query) {
    cmd_end_query_indexed(recording, pool, query, 0);
}

void cmd_write_timestamp2(CommandBuffer& recording, VkPipelineStageFlags2 stage, VkQueryPool pool,
                          std::uint32_t query) {
    recording.add(WriteTimestamp{query_pool_id(recording, pool), query, known_flags<Stage>(stage)});
    recording.queries.push_back({pool, query});
}

void cmd_write_timestamp(CommandBuffer& recording, VkPipelineStageFlagBits stage, VkQueryPool pool,
                         std::uint32_t query) {
    cmd_write_timestamp2(recording, stage, pool, query);
}

void cmd_copy_query_pool_results(CommandBuffer& recording, VkQueryPool handle, std::uint32_t first,
                                 std::uint32_t count, VkBuffer buffer, VkDeviceSize offset,
                                 VkDeviceSize stride, VkQueryResultFlags flags) {
    const QueryPool& pool = recording.capture->commands.query_pools.get(handle).pool;
    const std::uint64_t values =
        values_in_query(pool) + ((flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT) != 0 ? 1 : 0);
    const std::uint64_t each = values * ((flags & VK_QUERY_RESULT_64_BIT) != 0 ? 8 : 4);
    recording.add(CopyQueryResults{pool.id,
                                   first,
                                   count,
                                   recording.capture->resources.buffers.get(buffer).id,
                                   {offset, count == 0 ? 0 : (count - 1) * stride + each},
                                   count > 1 ? stride : each,
                                   known_flags<QueryResult>(flags)});
}

} // namespace barrier::layer
