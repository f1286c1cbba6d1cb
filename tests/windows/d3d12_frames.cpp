// A Direct3D 12 program that knows nothing of barrier-tool. It draws three frames, each through a
// texture, and prints a sum of their pixels.
//
//   d3d12_frames racy          leaves a barrier out
//   d3d12_frames DLL TRACE     has the C API record its device
#define WIDL_EXPLICIT_AGGREGATE_RETURNS
#include <cstdio>
#include <cstring>
#include <source_location>
#include <string>

#include <windows.h>

#include <d3d12.h>
#include <d3dcompiler.h>
#include <dxgi1_4.h>

namespace {

constexpr UINT side = 64;
constexpr DXGI_FORMAT format = DXGI_FORMAT_R8G8B8A8_UNORM;
constexpr char source[] = R"(
cbuffer Pose : register(b0) { float4 shift; };
cbuffer Paint : register(b1) { float4 tint; };
Texture2D picture : register(t0);
SamplerState nearest : register(s0);
struct Corner { float4 place : SV_Position; float2 uv : TEXCOORD; };
Corner place(float2 at : POSITION) {
    Corner corner;
    corner.place = float4(at + shift.xy, 0.5, 1.0);
    corner.uv = at * 0.5 + 0.5;
    return corner;
}
float4 shade(Corner corner) : SV_Target { return picture.Sample(nearest, corner.uv) * tint; }
)";

void must(HRESULT result, std::source_location at = std::source_location::current()) {
    if (FAILED(result)) {
        std::fprintf(stderr, "line %u: %lx\n", static_cast<unsigned>(at.line()), result);
        std::exit(1);
    }
}

ID3D12Device* device;

ID3D12Resource* buffer(D3D12_HEAP_TYPE type, UINT64 size, const wchar_t* name) {
    const D3D12_HEAP_PROPERTIES heap{type};
    const D3D12_RESOURCE_DESC description{
        D3D12_RESOURCE_DIMENSION_BUFFER, 0, size, 1, 1, 1, DXGI_FORMAT_UNKNOWN, {1, 0},
        D3D12_TEXTURE_LAYOUT_ROW_MAJOR};
    const auto state = type == D3D12_HEAP_TYPE_UPLOAD ? D3D12_RESOURCE_STATE_GENERIC_READ
                                                      : D3D12_RESOURCE_STATE_COPY_DEST;
    ID3D12Resource* made = nullptr;
    must(device->CreateCommittedResource(&heap, D3D12_HEAP_FLAG_NONE, &description, state, nullptr,
                                         IID_PPV_ARGS(&made)));
    made->SetName(name);
    return made;
}

ID3D12Resource* placed_texture(bool is_target, D3D12_RESOURCE_STATES state, const wchar_t* name) {
    const D3D12_HEAP_DESC room{1 << 20,
                               {D3D12_HEAP_TYPE_DEFAULT},
                               0,
                               is_target ? D3D12_HEAP_FLAG_ALLOW_ONLY_RT_DS_TEXTURES
                                         : D3D12_HEAP_FLAG_ALLOW_ONLY_NON_RT_DS_TEXTURES};
    D3D12_RESOURCE_DESC description{
        D3D12_RESOURCE_DIMENSION_TEXTURE2D, 0, side, side, 1, 1, format, {1, 0}};
    description.Flags = is_target ? D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET : description.Flags;
    ID3D12Heap* heap = nullptr;
    ID3D12Resource* made = nullptr;
    must(device->CreateHeap(&room, IID_PPV_ARGS(&heap)));
    must(device->CreatePlacedResource(heap, 0, &description, state, nullptr, IID_PPV_ARGS(&made)));
    made->SetName(name);
    return made;
}

struct Descriptors {
    Descriptors(D3D12_DESCRIPTOR_HEAP_TYPE type, D3D12_DESCRIPTOR_HEAP_FLAGS flags)
        : step(device->GetDescriptorHandleIncrementSize(type)) {
        const D3D12_DESCRIPTOR_HEAP_DESC description{type, 4, flags};
        must(device->CreateDescriptorHeap(&description, IID_PPV_ARGS(&heap)));
    }
    D3D12_CPU_DESCRIPTOR_HANDLE operator[](UINT index) const {
        return {heap->GetCPUDescriptorHandleForHeapStart().ptr + index * step};
    }
    D3D12_GPU_DESCRIPTOR_HANDLE for_shaders(UINT index) const {
        return {heap->GetGPUDescriptorHandleForHeapStart().ptr + index * step};
    }

    UINT step;
    ID3D12DescriptorHeap* heap = nullptr;
};

struct Queue {
    explicit Queue(D3D12_COMMAND_LIST_TYPE type) {
        const D3D12_COMMAND_QUEUE_DESC description{type};
        must(device->CreateCommandQueue(&description, IID_PPV_ARGS(&queue)));
        must(device->CreateCommandAllocator(type, IID_PPV_ARGS(&memory)));
        must(device->CreateCommandList(0, type, memory, nullptr, IID_PPV_ARGS(&list)));
        must(device->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&fence)));
    }
    void submit() {
        must(list->Close());
        ID3D12CommandList* const lists[] = {list};
        queue->ExecuteCommandLists(1, lists);
        must(queue->Signal(fence, ++submitted));
    }
    void wait() const {
        const HANDLE event = CreateEventW(nullptr, FALSE, FALSE, nullptr);
        must(fence->SetEventOnCompletion(submitted, event));
        WaitForSingleObject(event, INFINITE);
        must(memory->Reset());
        must(list->Reset(memory, nullptr));
    }
    void transition(ID3D12Resource* resource, D3D12_RESOURCE_STATES from,
                    D3D12_RESOURCE_STATES to) const {
        D3D12_RESOURCE_BARRIER barrier{};
        barrier.Transition = {resource, D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, from, to};
        list->ResourceBarrier(1, &barrier);
    }

    ID3D12CommandQueue* queue = nullptr;
    ID3D12CommandAllocator* memory = nullptr;
    ID3D12GraphicsCommandList* list = nullptr;
    ID3D12Fence* fence = nullptr;
    UINT64 submitted = 0;
};

ID3D12RootSignature* root_signature() {
    const D3D12_DESCRIPTOR_RANGE picture{D3D12_DESCRIPTOR_RANGE_TYPE_SRV, 1};
    D3D12_ROOT_PARAMETER parameters[] = {{D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS},
                                         {D3D12_ROOT_PARAMETER_TYPE_CBV},
                                         {D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE}};
    parameters[0].Constants = {0, 0, 4};
    parameters[1].Descriptor = {1, 0};
    parameters[2].DescriptorTable = {1, &picture};
    const auto clamp = D3D12_TEXTURE_ADDRESS_MODE_CLAMP;
    const D3D12_STATIC_SAMPLER_DESC nearest{D3D12_FILTER_MIN_MAG_MIP_POINT, clamp, clamp, clamp};
    const D3D12_ROOT_SIGNATURE_DESC description{
        3, parameters, 1, &nearest, D3D12_ROOT_SIGNATURE_FLAG_ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT};
    ID3DBlob* bytes = nullptr;
    ID3D12RootSignature* made = nullptr;
    must(D3D12SerializeRootSignature(&description, D3D_ROOT_SIGNATURE_VERSION_1, &bytes, nullptr));
    must(device->CreateRootSignature(0, bytes->GetBufferPointer(), bytes->GetBufferSize(),
                                     IID_PPV_ARGS(&made)));
    return made;
}

D3D12_SHADER_BYTECODE compiled(const char* entry, const char* profile) {
    ID3DBlob* code = nullptr;
    must(D3DCompile(source, sizeof source - 1, nullptr, nullptr, nullptr, entry, profile, 0, 0,
                    &code, nullptr));
    return {code->GetBufferPointer(), code->GetBufferSize()};
}

ID3D12PipelineState* pipeline(ID3D12RootSignature* root) {
    const D3D12_INPUT_ELEMENT_DESC position{"POSITION", 0, DXGI_FORMAT_R32G32_FLOAT};
    D3D12_GRAPHICS_PIPELINE_STATE_DESC description{root, compiled("place", "vs_4_0"),
                                                   compiled("shade", "ps_4_0")};
    description.BlendState.RenderTarget[0].RenderTargetWriteMask = 15;
    description.SampleMask = ~0U;
    description.RasterizerState = {D3D12_FILL_MODE_SOLID, D3D12_CULL_MODE_BACK};
    description.RasterizerState.DepthClipEnable = TRUE;
    description.InputLayout = {&position, 1};
    description.PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE;
    description.NumRenderTargets = description.SampleDesc.Count = 1;
    description.RTVFormats[0] = format;
    ID3D12PipelineState* made = nullptr;
    must(device->CreateGraphicsPipelineState(&description, IID_PPV_ARGS(&made)));
    return made;
}

IDXGISwapChain3* swap_chain(ID3D12CommandQueue* queue) {
    const HWND window = CreateWindowW(L"static", L"frames", WS_POPUP | WS_VISIBLE, 0, 0, side, side,
                                      nullptr, nullptr, nullptr, nullptr);
    DXGI_SWAP_CHAIN_DESC1 description{
        side, side, format, FALSE, {1, 0}, DXGI_USAGE_RENDER_TARGET_OUTPUT, 2};
    description.SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD;
    IDXGIFactory2* factory = nullptr;
    IDXGISwapChain1* first = nullptr;
    IDXGISwapChain3* made = nullptr;
    must(CreateDXGIFactory1(IID_PPV_ARGS(&factory)));
    must(factory->CreateSwapChainForHwnd(queue, window, &description, nullptr, nullptr, &first));
    must(first->QueryInterface(IID_PPV_ARGS(&made)));
    return made;
}

struct Uploads {
    unsigned char texels[side * side * 4];
    float tint[64];
    float corners[6] = {-0.75F, -0.75F, 0, 0.75F, 0.75F, -0.75F};
    D3D12_DRAW_ARGUMENTS draw{3, 1};
};

D3D12_TEXTURE_COPY_LOCATION rows_of(ID3D12Resource* resource) {
    D3D12_TEXTURE_COPY_LOCATION rows{resource, D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT};
    rows.PlacedFootprint = {0, {format, side, side, 1, side * 4}};
    return rows;
}

struct Renderer {
    Renderer() {
        must(uploads->Map(0, nullptr, reinterpret_cast<void**>(&mapped)));
        *mapped = {};
        for (UINT at = 0; at < sizeof mapped->texels; ++at) {
            mapped->texels[at] = at % 4 == 3 ? 255 : (at / 32 + at / 2048) % 2 * 128 + at % 4 * 40;
        }
        const D3D12_TEXTURE_COPY_LOCATION from = rows_of(uploads);
        const D3D12_TEXTURE_COPY_LOCATION to{checks};
        copies.list->CopyTextureRegion(&to, 0, 0, 0, &from, nullptr);
        copies.submit();
        must(direct.queue->Wait(copies.fence, 1));

        device->CreateShaderResourceView(checks, nullptr, staged[0]);
        device->CreateShaderResourceView(canvas, nullptr, staged[1]);
        device->CopyDescriptorsSimple(2, views[1], staged[0],
                                      D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV);
        device->CreateRenderTargetView(canvas, nullptr, targets[0]);
        const D3D12_INDIRECT_ARGUMENT_DESC argument{D3D12_INDIRECT_ARGUMENT_TYPE_DRAW};
        const D3D12_COMMAND_SIGNATURE_DESC draws{sizeof(D3D12_DRAW_ARGUMENTS), 1, &argument};
        must(device->CreateCommandSignature(&draws, nullptr, IID_PPV_ARGS(&signature)));
    }

    void set_up(UINT frame, UINT target, UINT view) const {
        ID3D12GraphicsCommandList* const list = direct.list;
        const float shift[] = {static_cast<float>(frame) / 8, 0, 0, 0};
        const float sky[] = {0, static_cast<float>(target), 1, 1};
        const D3D12_CPU_DESCRIPTOR_HANDLE bound = targets[target];
        const D3D12_VIEWPORT viewport{0, 0, side, side, 0, 1};
        const D3D12_RECT scissor{0, 0, side, side};
        const UINT64 start = uploads->GetGPUVirtualAddress();
        const D3D12_VERTEX_BUFFER_VIEW corners{start + offsetof(Uploads, corners), 24, 8};
        list->ClearRenderTargetView(bound, sky, 0, nullptr);
        list->OMSetRenderTargets(1, &bound, FALSE, nullptr);
        list->RSSetViewports(1, &viewport);
        list->RSSetScissorRects(1, &scissor);
        list->SetDescriptorHeaps(1, &views.heap);
        list->SetGraphicsRootSignature(root);
        list->SetPipelineState(state);
        list->SetGraphicsRoot32BitConstants(0, 4, shift, 0);
        list->SetGraphicsRootConstantBufferView(1, start + offsetof(Uploads, tint));
        list->SetGraphicsRootDescriptorTable(2, views.for_shaders(view));
        list->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
        list->IASetVertexBuffers(0, 1, &corners);
    }

    unsigned draw(UINT frame, bool is_racy) {
        constexpr auto target = D3D12_RESOURCE_STATE_RENDER_TARGET;
        constexpr auto sampled = D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE;
        ID3D12Resource* screen = nullptr;
        must(chain->GetBuffer(chain->GetCurrentBackBufferIndex(), IID_PPV_ARGS(&screen)));
        device->CreateRenderTargetView(screen, nullptr, targets[1]);
        const float tint[] = {1, frame == 1 ? 0.F : 1.F, 1, 1};
        std::memcpy(mapped->tint, tint, sizeof tint);

        direct.list->BeginEvent(1, "offscreen", sizeof "offscreen");
        set_up(frame, 0, 1);
        direct.list->DrawInstanced(3, 1, 0, 0);
        direct.list->EndEvent();
        if (!is_racy) {
            direct.transition(canvas, target, sampled);
        }
        direct.transition(screen, D3D12_RESOURCE_STATE_PRESENT, target);
        set_up(frame, 1, 2);
        const UINT64 arguments = offsetof(Uploads, draw);
        direct.list->ExecuteIndirect(signature, 1, uploads, arguments, nullptr, 0); // races
        if (!is_racy) {
            direct.transition(canvas, sampled, target);
        }
        direct.transition(screen, target, D3D12_RESOURCE_STATE_COPY_SOURCE);
        const D3D12_TEXTURE_COPY_LOCATION from{screen};
        const D3D12_TEXTURE_COPY_LOCATION to = rows_of(readback);
        direct.list->CopyTextureRegion(&to, 0, 0, 0, &from, nullptr);
        direct.transition(screen, D3D12_RESOURCE_STATE_COPY_SOURCE, D3D12_RESOURCE_STATE_PRESENT);
        direct.submit();
        direct.wait();

        unsigned char* pixels = nullptr;
        must(readback->Map(0, nullptr, reinterpret_cast<void**>(&pixels)));
        unsigned sum = 0;
        for (UINT at = 0; at < side * side * 4; ++at) {
            sum = sum * 31 + pixels[at];
        }
        readback->Unmap(0, nullptr);
        must(chain->Present(0, 0));
        screen->Release();
        return sum;
    }

    Queue direct{D3D12_COMMAND_LIST_TYPE_DIRECT};
    Queue copies{D3D12_COMMAND_LIST_TYPE_COPY};
    IDXGISwapChain3* chain = swap_chain(direct.queue);
    ID3D12RootSignature* root = root_signature();
    ID3D12PipelineState* state = pipeline(root);
    ID3D12CommandSignature* signature = nullptr;
    ID3D12Resource* uploads = buffer(D3D12_HEAP_TYPE_UPLOAD, sizeof(Uploads), L"uploads");
    ID3D12Resource* readback = buffer(D3D12_HEAP_TYPE_READBACK, side* side * 4, L"readback");
    ID3D12Resource* checks = placed_texture(false, D3D12_RESOURCE_STATE_COMMON, L"checks");
    ID3D12Resource* canvas =
        placed_texture(true, D3D12_RESOURCE_STATE_RENDER_TARGET, L"c\u00e4nvas");
    Descriptors targets{D3D12_DESCRIPTOR_HEAP_TYPE_RTV, D3D12_DESCRIPTOR_HEAP_FLAG_NONE};
    Descriptors staged{D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, D3D12_DESCRIPTOR_HEAP_FLAG_NONE};
    Descriptors views{D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV,
                      D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE};
    Uploads* mapped = nullptr;
};

} // namespace

int main(int count, char** words) {
    must(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)));
    if (count == 3) {
        const auto capture = reinterpret_cast<int (*)(void*, const char*)>(reinterpret_cast<void*>(
            GetProcAddress(LoadLibraryA(words[1]), "barrier_d3d12_capture")));
        must(capture != nullptr && capture(device, words[2]) == 0 ? S_OK : E_FAIL);
    }
    Renderer renderer;
    for (UINT frame = 0; frame < 3; ++frame) {
        std::printf("%08x\n", renderer.draw(frame, count == 2));
    }
}
