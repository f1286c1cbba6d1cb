// Integer hashes give the same numbers on every device.
uint hash(uint x) {
    x = (x ^ (x >> 16)) * 0x45d9f3bu;
    x = (x ^ (x >> 16)) * 0x45d9f3bu;
    return x ^ (x >> 16);
}

float random(uint seed) { return float(hash(seed + 0x9e3779b9u) >> 8) / 16777216.0; }

vec3 palette(float t) { return 0.5 + 0.5 * cos(6.2832 * (t + vec3(0.0, 0.33, 0.67))); }

// From light to a displayed colour.
vec3 tonemap(vec3 light) { return pow(1.0 - exp(-max(light, 0.0)), vec3(1.0 / 2.2)); }
