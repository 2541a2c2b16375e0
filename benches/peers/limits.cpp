// What one core can do at best: 256-bit multiply-adds, and bytes read from cache and from memory.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

using Quad = double __attribute__((vector_size(32)));
constexpr int SUMS = 12;  // Enough independent sums to hide the latency.
volatile double sink = 1.0;

// Runs `step(sum, index)` for `count` indices, and returns the best rate of several runs.
template <typename Step>
double per_second(size_t count, int runs, Step step) {
    double best = 0;
    for (int run = 0; run < runs; ++run) {
        Quad sums[SUMS];
        for (Quad& sum : sums) sum = Quad{} + sink;
        const auto start = std::chrono::steady_clock::now();
        for (size_t i = 0; i + SUMS <= count; i += SUMS) {
            for (int s = 0; s < SUMS; ++s) sums[s] = step(sums[s], i + s);
        }
        for (const Quad& sum : sums) sink = sum[0] + sum[1] + sum[2] + sum[3];
        const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
        best = std::max(best, count / time.count());
        sink = 1.0;
    }
    return best;
}

double bandwidth(size_t bytes, int runs) {
    const std::vector<Quad> data(bytes / sizeof(Quad), Quad{} + sink);
    return sizeof(Quad) * per_second(data.size(), runs, [&](Quad sum, size_t i) { return sum + data[i]; });
}

int main() {
    const Quad half = Quad{} + sink / 2;
    const double products = per_second(1 << 22, 200, [&](Quad sum, size_t) { return sum * half + half; });
    std::printf("{\"products\": %g, \"cache\": %g, \"memory\": %g}\n", products,
                bandwidth(8 << 20, 200), bandwidth(1 << 30, 5));
}
