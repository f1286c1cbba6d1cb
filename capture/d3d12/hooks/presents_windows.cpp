#include "capture/d3d12/hooks/presents.h"

#include <dxgi1_4.h>

#include "platform/module.h"

namespace barrier::interposer {
namespace {

constexpr GUID factory2_id = {
    0x50c83a1c, 0xe072, 0x4c48, {0x87, 0xb0, 0x36, 0x30, 0xfa, 0x36, 0xa6, 0xd0}};
constexpr GUID swap_chain3_id = {
    0x94d99bdb, 0xf1f8, 0x4ab0, {0xb2, 0x36, 0x7d, 0xa0, 0x17, 0x0e, 0xda, 0xb1}};

/// Calls `body` under the lock with the queue of a swap chain of Direct3D 12.
class ChainQueues {
public:
    static void set(const void* chain, const void* queue) {
        const std::scoped_lock lock(get().mutex_);
        get().queues_[chain] = queue;
    }

    template <class F>
    static void observe_queue(const void* chain, const platform::Caller& caller, F&& body) {
        std::unique_lock lock(get().mutex_);
        const void* const queue = get().queues_[chain];
        lock.unlock();
        observe<QueueState>(queue, caller, body);
    }

private:
    static ChainQueues& get() {
        static auto* const all = new ChainQueues;
        return *all;
    }

    std::mutex mutex_;
    std::map<const void*, const void*> queues_;
};

ResourceState* back_buffer(QueueState& queue, IDXGISwapChain3* chain, UINT index) {
    void* native = nullptr;
    if (FAILED(BARRIER_COM(chain, GetBuffer, index, uuidof<ID3D12Resource>(), &native))) {
        return nullptr;
    }
    auto* const known = Registry::get().find<ResourceState>(native);
    ResourceState& buffer = known != nullptr ? *known : add_resource(queue.capture, native, true);
    BARRIER_COM(buffer.native, Release);
    return &buffer;
}

constexpr auto on_present = [](const platform::Caller& caller, auto call, IDXGISwapChain3* chain,
                               UINT /*interval*/, UINT flags, const auto&... /*rectangles*/) {
    ChainQueues::observe_queue(chain, caller, [&](QueueState& queue) {
        ResourceState* const shown =
            back_buffer(queue, chain, BARRIER_COM(chain, GetCurrentBackBufferIndex));
        if (shown != nullptr && (flags & DXGI_PRESENT_TEST) == 0) {
            record_present(queue, *shown);
        }
    });
    return call();
};

constexpr auto on_get_buffer = [](const platform::Caller& caller, auto call, IDXGISwapChain3* chain,
                                  UINT index, const auto&... /*result*/) {
    ChainQueues::observe_queue(chain, caller,
                               [&](QueueState& queue) { back_buffer(queue, chain, index); });
    return call();
};

constexpr auto on_swap_chain = [](const platform::Caller& caller, auto call, void* /*factory*/,
                                  IUnknown* device, const auto&... rest) {
    const HRESULT result = call();
    auto* const chain =
        SUCCEEDED(result)
            ? interface_of<void>(*std::get<sizeof...(rest) - 1>(std::tie(rest...)), swap_chain3_id)
            : nullptr;
    if (chain != nullptr) {
        const void* const queue = interface_of<ID3D12CommandQueue>(device);
        ChainQueues::set(chain, queue);
        observe<QueueState>(queue, caller, [&](QueueState& /*state*/) {
            hook_around<&IDXGISwapChain3Vtbl::Present>(chain, on_present);
            hook_around<&IDXGISwapChain3Vtbl::Present1>(chain, on_present);
            hook_around<&IDXGISwapChain3Vtbl::GetBuffer>(chain, on_get_buffer);
        });
    }
    return result;
};

} // namespace

// All factories share their table.
void hook_swap_chains() {
    const auto create = reinterpret_cast<HRESULT(WINAPI*)(REFIID, void**)>(
        platform::find_symbol(platform::load_library("dxgi.dll"), "CreateDXGIFactory1"));
    void* factory = nullptr;
    if (create == nullptr || FAILED(create(factory2_id, &factory))) {
        throw Unavailable("DXGI has no factory, so presents can't be recorded");
    }
    hook_around<&IDXGIFactory2Vtbl::CreateSwapChain>(factory, on_swap_chain);
    hook_around<&IDXGIFactory2Vtbl::CreateSwapChainForHwnd>(factory, on_swap_chain);
    hook_around<&IDXGIFactory2Vtbl::CreateSwapChainForCoreWindow>(factory, on_swap_chain);
    hook_around<&IDXGIFactory2Vtbl::CreateSwapChainForComposition>(factory, on_swap_chain);
    BARRIER_COM(static_cast<IDXGIFactory2*>(factory), Release);
}

} // namespace barrier::interposer
