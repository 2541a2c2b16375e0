// Spectra on the cotangent Laplacian, timed from vertices and faces to eigenvectors.
// Usage: spectra MESH.off RUNS K TOLERANCE BASIS

#include <Spectra/SymEigsSolver.h>

#include <Eigen/Geometry>
#include <Eigen/SparseCholesky>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

using Sparse = Eigen::SparseMatrix<double>;
using Eigen::Vector3d;
using Eigen::VectorXd;

struct Mesh {
    std::vector<Vector3d> vertices;
    std::vector<Eigen::Vector3i> faces;
};

struct Inverse {
    using Scalar = double;
    Eigen::SimplicialLDLT<Sparse> factor;

    Eigen::Index rows() const { return factor.rows(); }
    Eigen::Index cols() const { return factor.cols(); }
    void perform_op(const double* in, double* out) const {
        VectorXd::Map(out, rows()) = factor.solve(VectorXd::Map(in, rows()));
    }
};

Mesh read_off(const char* path) {
    std::ifstream file(path);
    file.exceptions(std::ios::failbit);
    std::string keyword;
    size_t vertices, faces, unused;
    file >> keyword >> vertices >> faces >> unused;
    Mesh mesh{std::vector<Vector3d>(vertices), std::vector<Eigen::Vector3i>(faces)};
    for (auto& p : mesh.vertices) file >> p[0] >> p[1] >> p[2];
    for (auto& f : mesh.faces) file >> unused >> f[0] >> f[1] >> f[2];
    return mesh;
}

std::pair<VectorXd, Eigen::MatrixXd> solve(const Mesh& mesh, int k, double tolerance, int basis) {
    const int n = mesh.vertices.size();
    VectorXd mass = VectorXd::Zero(n), diagonal = VectorXd::Zero(n);
    std::vector<Eigen::Triplet<double>> entries;
    entries.reserve(3 * mesh.faces.size() + n);
    for (const auto& face : mesh.faces) {
        const auto at = [&](int corner) -> const Vector3d& { return mesh.vertices[face[corner % 3]]; };
        const double area = (at(1) - at(0)).cross(at(2) - at(0)).norm() / 2;
        for (int c = 0; c < 3; ++c) {
            const int i = face[(c + 1) % 3], j = face[(c + 2) % 3];
            const double weight = (at(c + 1) - at(c)).dot(at(c + 2) - at(c)) / (4 * area);
            entries.emplace_back(std::max(i, j), std::min(i, j), -weight);
            diagonal[i] += weight;
            diagonal[j] += weight;
            mass[face[c]] += area / 3;
        }
    }
    const double shift = -1 / mass.sum();
    for (int i = 0; i < n; ++i) entries.emplace_back(i, i, diagonal[i] - shift * mass[i]);
    Sparse lower(n, n);
    lower.setFromTriplets(entries.begin(), entries.end());
    const VectorXd scale = mass.cwiseSqrt().cwiseInverse();

    Inverse inverse;
    inverse.factor.compute(Sparse(scale.asDiagonal() * lower * scale.asDiagonal()));
    Spectra::SymEigsSolver<Inverse> solver(inverse, k, std::min(basis, n));
    solver.init();
    solver.compute(Spectra::SortRule::LargestAlge, 1000, tolerance);
    if (solver.info() != Spectra::CompInfo::Successful) throw std::runtime_error("no convergence");
    return {solver.eigenvalues().cwiseInverse().array() + shift,
            scale.asDiagonal() * solver.eigenvectors()};
}

int main(int argc, char** argv) {
    if (argc != 6) return 2;
    const Mesh mesh = read_off(argv[1]);
    double best = 1e300;
    VectorXd values;
    for (int run = 0; run < std::stoi(argv[2]); ++run) {
        const auto start = std::chrono::steady_clock::now();
        values = solve(mesh, std::stoi(argv[3]), std::stod(argv[4]), std::stoi(argv[5])).first;
        const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
        best = std::min(best, time.count());
    }
    std::printf("{\"seconds\": %.9f, \"eigenvalues\": [", best);
    for (int i = 0; i < values.size(); ++i) std::printf("%s%.17g", i ? ", " : "", values[i]);
    std::printf("]}\n");
}
