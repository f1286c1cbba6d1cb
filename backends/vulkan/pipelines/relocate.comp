// Copies records, and replaces a key in each: a structure's address in an instance, or a group's
// handle in a shader record.
#version 450
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;

layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };

// Sizes and offsets count words. encoder_rays.cpp has the same struct.
layout(push_constant) uniform Job {
    Words source;
    Words target;
    // Pairs of an old and a new key, sorted by the old one's words; then the key for all others.
    Words pairs;
    Words missed;
    uint records;
    uint source_stride;
    uint target_stride;
    uint source_words;
    uint record_words;
    uint key_offset;
    uint key_words;
    uint pair_count;
    // Which unknown keys are no error. 0: none. 1: a key of zeros. 2: all.
    uint tolerance;
};

int compare(uint key, uint pair) {
    for (uint word = 0; word < key_words; ++word) {
        uint a = source.at[key + word];
        uint b = pairs.at[pair * 2 * key_words + word];
        if (a != b) {
            return a < b ? -1 : 1;
        }
    }
    return 0;
}

void relocate(uint record) {
    uint from = record * source_stride;
    uint to = record * target_stride;
    for (uint word = 0; word < record_words && from + word < source_words; ++word) {
        target.at[to + word] = source.at[from + word];
    }
    uint low = 0;
    uint high = pair_count;
    while (low < high) {
        uint middle = (low + high) / 2;
        if (compare(from + key_offset, middle) > 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    bool known = low < pair_count && compare(from + key_offset, low) == 0;
    uint replacement = (known ? low * 2 + 1 : pair_count * 2) * key_words;
    uint bits = 0;
    for (uint word = 0; word < key_words; ++word) {
        bits |= source.at[from + key_offset + word];
        target.at[to + key_offset + word] = pairs.at[replacement + word];
    }
    if (!known && (tolerance == 0 || (tolerance == 1 && bits != 0))) {
        atomicOr(missed.at[0], 1);
    }
}

void main() {
    for (uint record = gl_GlobalInvocationID.x; record < records;
         record += gl_NumWorkGroups.x * 64) {
        relocate(record);
    }
}
