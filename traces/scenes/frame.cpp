// One frame as an engine draws it, in Direct3D 12's enhanced barriers: 31 passes of shadows, sky,
// G-buffer, occlusion, lighting, water, particles, depth of field and bloom. It is recorded once
// with cautious barriers and once with tuned ones.
#include "traces/scenes/enhanced.h"
#include "traces/scenes/props.h"

namespace barrier::scenes {
namespace {

constexpr UINT all = D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES;
constexpr std::uint32_t bloom_mips = 5;
constexpr Extent3 half_size{screen_size.width / 2, screen_size.height / 2, 1};

const Side any_read{D3D12_BARRIER_SYNC_PIXEL_SHADING | D3D12_BARRIER_SYNC_COMPUTE_SHADING,
                    D3D12_BARRIER_ACCESS_SHADER_RESOURCE, D3D12_BARRIER_LAYOUT_SHADER_RESOURCE};
const Side tested_and_read{D3D12_BARRIER_SYNC_DEPTH_STENCIL | D3D12_BARRIER_SYNC_PIXEL_SHADING,
                           D3D12_BARRIER_ACCESS_DEPTH_STENCIL_READ |
                               D3D12_BARRIER_ACCESS_SHADER_RESOURCE,
                           D3D12_BARRIER_LAYOUT_DIRECT_QUEUE_GENERIC_READ};

/// How a pass uses an image, or one subresource of it.
struct Use {
    ImageId image;
    Side side;
    UINT subresource = all;
};

class Frame {
public:
    Frame(const Destination& destination, bool tuned)
        : tuned_(tuned), recorder_(destination), list_(recorder_.begin("frame")),
          pillars_(recorder_) {}

    void draw() {
        geometry();
        occlusion();
        lighting();
        lens();
        composite();
        recorder_.present(screen_, recorder_.submit(list_));
        recorder_.finish();
    }

private:
    /// The cautious frame keeps every image in COMMON between passes. Before a pass it moves each
    /// that the pass uses out of there with a call of its own, and waits for everything.
    template <class F> void pass(const std::vector<Use>& uses, F&& body, Site site = Site::here()) {
        const auto wide = [](Side side) {
            return Side{D3D12_BARRIER_SYNC_ALL, side.access, side.layout};
        };
        const Side rest{D3D12_BARRIER_SYNC_ALL, D3D12_BARRIER_ACCESS_COMMON,
                        D3D12_BARRIER_LAYOUT_COMMON};
        for (const Use& use : tuned_ ? std::vector<Use>{} : uses) {
            record(
                list_,
                {texture_barrier(recorder_.tie(use.image), rest, wide(use.side), use.subresource)},
                site);
        }
        body();
        for (const Use& use : tuned_ ? std::vector<Use>{} : uses) {
            record(
                list_,
                {texture_barrier(recorder_.tie(use.image), wide(use.side), rest, use.subresource)},
                site);
        }
    }

    struct Change {
        ImageId image;
        Side before;
        Side after;
        UINT subresource = all;
    };

    /// The tuned frame has these calls instead: one wherever a pass needs the result of another.
    void tuned(const std::vector<Change>& changes, Site site = Site::here()) {
        std::vector<D3D12_TEXTURE_BARRIER> textures;
        textures.reserve(changes.size());
        for (const Change& change : changes) {
            textures.push_back(texture_barrier(recorder_.tie(change.image), change.before,
                                               change.after, change.subresource));
        }
        if (tuned_) {
            record(list_, textures, site);
        }
    }

    ImageId create(Image image, std::uint32_t mips = 1, std::uint32_t layers = 1) {
        image.mips = mips;
        image.layers = layers;
        image.flags = layers == 6 ? ImageCreate::CubeCompatible : ImageCreate{};
        return recorder_.create_image(image, D3D12_BARRIER_LAYOUT_COMMON);
    }

    void dispatch(const std::string& label, const std::vector<Binding>& bindings, Extent3 size,
                  std::uint32_t mip = 0, Site site = Site::here()) {
        list_.begin_label(label).bind(0, recorder_.create_set(bindings));
        list_.dispatch(groups(size.width, mip), groups(size.height, mip), 1, site).end_label();
    }

    void blur(const char* label, ImageId from, ImageId to, Extent3 size,
              std::array<float, 3> constants, Site site = Site::here()) {
        list_.use(blur_).push_constants(constants);
        pass(
            {{from, side::compute_read}, {to, side::compute_write}},
            [&] {
                dispatch(label, {sampled(from, linear_), storage(to)}, size, 0, site);
            },
            site);
    }

    void geometry() {
        using side::fresh;
        tuned({{shadows_, fresh, side::depth},
               {sky_, fresh, side::target},
               {albedo_, fresh, side::target},
               {normal_, fresh, side::target},
               {position_, fresh, side::target},
               {depth_, fresh, side::depth}});
        list_.use(recorder_.create_pipeline({"simulate", {shaders::particles_comp}}));
        list_.begin_label("simulate")
            .bind(0, recorder_.create_set({storage(particles_), storage(arguments_)}));
        list_.push_constants(0U).dispatch(8).end_label();

        list_.use(recorder_.create_pipeline(Pillars::pipeline("depth only")));
        for (std::uint32_t layer = 0; layer < 4; ++layer) {
            pass({{shadows_, side::depth, layer}}, [&] {
                list_.begin_pass({.name = "shadow " + std::to_string(layer),
                                  .depth = {ImageSlice(shadows_).layer(layer)}});
                pillars_.draw(list_, static_cast<std::int32_t>(layer));
                list_.end_pass();
            });
        }
        list_.use(recorder_.create_pipeline(fullscreen("cube face", shaders::cube_face_frag)));
        for (std::uint32_t face = 0; face < 6; ++face) {
            pass({{sky_, side::target, face}}, [&] {
                list_.begin_pass({"sky " + std::to_string(face),
                                  {{ImageSlice(sky_).layer(face), LoadOp::DontCare}}});
                list_.push_constants(face).draw(3).end_pass();
            });
        }
        list_.use(recorder_.create_pipeline(Pillars::pipeline("G-buffer", shaders::gbuffer_frag)));
        pass({{albedo_, side::target},
              {normal_, side::target},
              {position_, side::target},
              {depth_, side::depth}},
             [&] {
                 list_.begin_pass({"G-buffer", {{albedo_}, {normal_}, {position_}}, {depth_}});
                 pillars_.draw(list_);
                 list_.end_pass();
             });
    }

    void occlusion() {
        const ImageId raw = create(compute_target("raw occlusion", hdr, half_size));
        const ImageId across = create(compute_target("occlusion across", hdr, half_size));
        tuned({{normal_, side::target, any_read},
               {position_, side::target, any_read},
               {raw, side::fresh, side::compute_write},
               {across, side::fresh, side::compute_write},
               {occlusion_, side::fresh, side::compute_write}});
        list_.use(recorder_.create_pipeline({"occlusion", {shaders::occlusion_comp}}));
        pass({{normal_, side::compute_read},
              {position_, side::compute_read},
              {raw, side::compute_write}},
             [&] {
                 dispatch("occlusion",
                          {sampled(normal_, linear_), sampled(position_, linear_), storage(raw)},
                          half_size);
             });
        tuned({{raw, side::compute_write, side::compute_read}});
        blur("occlusion across", raw, across, half_size, {1, 0, 0});
        tuned({{across, side::compute_write, side::compute_read}});
        blur("occlusion down", across, occlusion_, half_size, {0, 1, 0});
    }

    /// Both frames take the particles' barrier here. The tuned one has its textures in the same
    /// call.
    void before_lighting() {
        const D3D12_GLOBAL_BARRIER everything{D3D12_BARRIER_SYNC_ALL, D3D12_BARRIER_SYNC_ALL,
                                              D3D12_BARRIER_ACCESS_COMMON,
                                              D3D12_BARRIER_ACCESS_COMMON};
        const D3D12_GLOBAL_BARRIER simulated{
            D3D12_BARRIER_SYNC_COMPUTE_SHADING,
            D3D12_BARRIER_SYNC_EXECUTE_INDIRECT | D3D12_BARRIER_SYNC_VERTEX_SHADING,
            D3D12_BARRIER_ACCESS_UNORDERED_ACCESS,
            D3D12_BARRIER_ACCESS_INDIRECT_ARGUMENT | D3D12_BARRIER_ACCESS_VERTEX_BUFFER};
        const D3D12_TEXTURE_BARRIER textures[] = {
            texture_barrier(recorder_.tie(albedo_), side::target, side::pixel_read),
            texture_barrier(recorder_.tie(shadows_), side::depth, side::pixel_read),
            texture_barrier(recorder_.tie(sky_), side::target, side::pixel_read),
            texture_barrier(recorder_.tie(occlusion_), side::compute_write, side::pixel_read),
            texture_barrier(recorder_.tie(depth_), side::depth, tested_and_read),
            texture_barrier(recorder_.tie(light_), side::fresh, side::target)};
        const D3D12_BARRIER_GROUP barriers[] = {
            {.Type = D3D12_BARRIER_TYPE_GLOBAL,
             .NumBarriers = 1,
             .pGlobalBarriers = tuned_ ? &simulated : &everything},
            {.Type = D3D12_BARRIER_TYPE_TEXTURE,
             .NumBarriers = std::size(textures),
             .pTextureBarriers = textures}};
        list_.Barrier(tuned_ ? 2 : 1, barriers);
    }

    // Passes on one target are ordered without a barrier.
    void lighting() {
        before_lighting();
        list_.bind(
            0, recorder_.create_set({sampled(albedo_, linear_), sampled(normal_, linear_),
                                     sampled(position_, linear_),
                                     sampled(shadows_, recorder_.create_sampler(shadow_sampler)),
                                     sampled(occlusion_, linear_), sampled(sky_, linear_)}));
        std::vector<Use> uses{{light_, side::target}};
        for (const ImageId input : {albedo_, normal_, position_, shadows_, occlusion_, sky_}) {
            uses.push_back({input, side::pixel_read});
        }
        pass(uses, [&] {
            list_.use(recorder_.create_pipeline(fullscreen("daylight", shaders::daylight_frag)));
            list_.begin_pass({"daylight", {{light_, LoadOp::DontCare}}}).draw(3).end_pass();
        });
        uses.resize(4);
        pass(uses, [&] {
            list_.use(
                recorder_.create_pipeline(fullscreen("lamps", shaders::lamps_frag, additive)));
            list_.begin_pass({"lamps", {{light_, LoadOp::Load}}}).draw(3).end_pass();
        });
        pass({{light_, side::target}, {depth_, tested_and_read}}, [&] {
            list_.use(recorder_.create_pipeline(water()))
                .bind(0, recorder_.create_set({sampled(depth_, recorder_.create_sampler({}))}));
            list_.begin_pass({"water", {{light_, LoadOp::Load}}, read_only(depth_)})
                .draw(4)
                .end_pass();
        });
        pass({{light_, side::target}, {depth_, tested_and_read}}, [&] {
            PipelineDescription fireflies = sparks();
            fireflies.state.depth_test = true;
            list_.use(recorder_.create_pipeline(fireflies)).bind_vertices(0, particles_);
            list_.begin_pass({"fireflies", {{light_, LoadOp::Load}}, read_only(depth_)})
                .draw_indirect({arguments_})
                .end_pass();
        });
    }

    void lens() {
        const ImageId across = create(compute_target("focus across"));
        tuned({{light_, side::target, side::compute_read},
               {across, side::fresh, side::compute_write},
               {focused_, side::fresh, side::compute_write},
               {bloom_, side::fresh, side::compute_write}});
        blur("focus across", light_, across, screen_size, {1.5F, 0, 1});
        tuned({{across, side::compute_write, side::compute_read}});
        blur("focus down", across, focused_, screen_size, {0, 1.5F, 1});

        list_.use(recorder_.create_pipeline({"downsample", {shaders::downsample_comp}}));
        for (std::uint32_t mip = 0; mip < bloom_mips; ++mip) {
            const Use source =
                mip == 0 ? Use{focused_, any_read, 0} : Use{bloom_, side::compute_read, mip - 1};
            tuned({{source.image, side::compute_write, source.side, source.subresource}});
            list_.push_constants(mip == 0 ? 0.6F : 0.F);
            pass({source, {bloom_, side::compute_write, mip}}, [&] {
                dispatch("downsample " + std::to_string(mip),
                         {sampled(ImageSlice(source.image).mip(source.subresource), linear_),
                          storage(ImageSlice(bloom_).mip(mip))},
                         half_size, mip);
            });
        }
        list_.use(recorder_.create_pipeline({"upsample", {shaders::upsample_comp}}));
        for (std::uint32_t mip = bloom_mips - 1; mip-- > 0;) {
            tuned({{bloom_, side::compute_write, side::compute_read, mip + 1},
                   {bloom_, side::compute_read, side::compute_write, mip}});
            pass({{bloom_, side::compute_read, mip + 1}, {bloom_, side::compute_write, mip}}, [&] {
                dispatch("upsample " + std::to_string(mip),
                         {sampled(ImageSlice(bloom_).mip(mip + 1), linear_),
                          storage(ImageSlice(bloom_).mip(mip))},
                         half_size, mip);
            });
        }
    }

    void composite() {
        tuned({{bloom_, side::compute_write, side::pixel_read, 0},
               {screen_, side::present, side::target}});
        list_.use(recorder_.create_pipeline(fullscreen("composite", shaders::composite_frag)));
        list_.bind(0, recorder_.create_set({sampled(focused_, linear_),
                                            sampled(ImageSlice(bloom_).mip(0), linear_)}));
        pass({{focused_, side::pixel_read}, {bloom_, side::pixel_read, 0}, {screen_, side::target}},
             [&] {
                 list_.begin_pass({"composite", {{screen_, LoadOp::DontCare}}}).draw(3).end_pass();
             });
        tuned({{screen_, side::target, side::present}});
    }

    bool tuned_;
    d3d12::Recorder recorder_;
    d3d12::CommandList list_;
    Pillars pillars_;
    SamplerId linear_ = recorder_.create_sampler(linear_clamp);
    PipelineId blur_ = recorder_.create_pipeline({"blur", {shaders::blur_comp}});
    BufferId particles_ =
        recorder_.create_buffer({.name = "fireflies",
                                 .size = 512 * 16,
                                 .usage = BufferUsage::StorageBuffer | BufferUsage::VertexBuffer});
    BufferId arguments_ = recorder_.create_buffer(
        {.name = "draw arguments",
         .size = 16,
         .usage = BufferUsage::StorageBuffer | BufferUsage::IndirectBuffer});
    ImageId shadows_ = create(depth_target("shadow maps", {512, 512}), 1, 4);
    ImageId sky_ = create(color_target("sky", hdr, {128, 128}), 1, 6);
    ImageId albedo_ = create(color_target("albedo", Format::R8G8B8A8Unorm));
    ImageId normal_ = create(color_target("normal"));
    ImageId position_ = create(color_target("position"));
    ImageId depth_ = create(depth_target("depth"));
    ImageId occlusion_ = create(compute_target("occlusion", hdr, half_size));
    ImageId light_ = create(color_target("light"));
    ImageId focused_ = create(compute_target("focused"));
    ImageId bloom_ = create(compute_target("bloom chain", hdr, half_size), bloom_mips);
    ImageId screen_ = create(swapchain_image());
};

} // namespace

void frame_cautious(const Destination& destination) { Frame(destination, false).draw(); }
void frame_tuned(const Destination& destination) { Frame(destination, true).draw(); }

} // namespace barrier::scenes
