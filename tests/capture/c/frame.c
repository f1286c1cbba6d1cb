/* frame TRACE [whole] paints a texture twice and samples it. Unless whole, a barrier is missing. */
#include <stdio.h>
#include <stdlib.h>

#include <barrier/barrier.h>

static const uint32_t paint[] = {
#include "paint.comp.inc"
};
static const uint32_t peek[] = {
#include "peek.comp.inc"
};

static void must(barrier_status status) {
    if (status != BARRIER_OK) {
        fprintf(stderr, "%s\n", barrier_last_error());
        exit(1);
    }
}

static barrier_id pipeline(barrier_recorder* recorder, const uint32_t* code, size_t size) {
    const barrier_shader shader = {
        .struct_size = sizeof shader, .stage = 32, .code = code, .code_size = size};
    const barrier_pipeline_desc desc = {
        .struct_size = sizeof desc, .shaders = &shader, .shader_count = 1};
    barrier_id made = 0;
    must(barrier_create_pipeline(recorder, &desc, &made, BARRIER_HERE));
    return made;
}

static void bind(barrier_recorder* recorder, barrier_commands* commands,
                 const barrier_binding* bindings, uint32_t count) {
    barrier_set* set = NULL;
    must(barrier_create_set(recorder, bindings, count, &set, BARRIER_HERE));
    must(barrier_cmd_bind(commands, 0, set, BARRIER_HERE));
    barrier_free_set(set);
}

static void enter(barrier_commands* commands, barrier_id texture, uint32_t state) {
    const barrier_evergine_state next = {
        .struct_size = sizeof next, .texture = texture, .state = state};
    must(barrier_cmd_evergine_barrier(commands, &next, 1, BARRIER_HERE));
}

int main(int count, char** words) {
    const barrier_recorder_desc desc = {
        .struct_size = sizeof desc, .dialect = BARRIER_DIALECT_EVERGINE, .path = words[1]};
    const barrier_image_desc image = {.struct_size = sizeof image,
                                      .usage = 1 | 4 | 8,
                                      .name = "canvas",
                                      .format = 37,
                                      .width = 8,
                                      .height = 8};
    const barrier_buffer_desc buffer = {
        .struct_size = sizeof buffer, .usage = 32, .name = "seen", .size = 16, .host_visible = 1};
    const barrier_sampler_desc nearest = {.struct_size = sizeof nearest};
    barrier_recorder* recorder = NULL;
    barrier_commands* commands = NULL;
    barrier_binding bindings[2] = {{.struct_size = sizeof(barrier_binding)},
                                   {.struct_size = sizeof(barrier_binding), .binding = 1}};
    barrier_id canvas = 0;
    barrier_id seen = 0;

    must(barrier_open(&desc, &recorder));
    must(barrier_create_image(recorder, &image, &canvas, BARRIER_HERE));
    must(barrier_create_buffer(recorder, &buffer, &seen, BARRIER_HERE));
    must(barrier_begin(recorder, "frame", 0, &commands, BARRIER_HERE));

    bindings[0].kind = bindings[1].kind = BARRIER_BIND_STORAGE;
    bindings[0].image = barrier_whole_image(canvas);
    bindings[1].buffer = barrier_whole_buffer(seen);
    enter(commands, canvas, BARRIER_TEXTURE_UNORDERED_ACCESS);
    must(barrier_cmd_use(commands, pipeline(recorder, paint, sizeof paint), BARRIER_HERE));
    bind(recorder, commands, bindings, 1);
    must(barrier_cmd_dispatch(commands, 1, 1, 1, BARRIER_HERE));
    if (count > 2) {
        must(barrier_cmd_evergine_unordered_access(commands, 0, canvas, BARRIER_HERE));
    }
    must(barrier_cmd_dispatch(commands, 1, 1, 1, BARRIER_HERE)); /* races */

    bindings[0].kind = BARRIER_BIND_SAMPLED;
    must(barrier_create_sampler(recorder, &nearest, &bindings[0].sampler, BARRIER_HERE));
    enter(commands, canvas, BARRIER_TEXTURE_NON_PIXEL_SHADER_RESOURCE);
    must(barrier_cmd_use(commands, pipeline(recorder, peek, sizeof peek), BARRIER_HERE));
    bind(recorder, commands, bindings, 2);
    must(barrier_cmd_dispatch(commands, 1, 1, 1, BARRIER_HERE));

    must(barrier_submit(recorder, &commands, 1, NULL, 0, NULL, BARRIER_HERE));
    must(barrier_mark_image_output(recorder, barrier_whole_image(canvas), NULL, BARRIER_HERE));
    barrier_free_commands(commands);
    must(barrier_close(recorder));
    return 0;
}
