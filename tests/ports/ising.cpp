// A port of cluster for the 2D Ising model, with the Mersenne Twister: ising [FAULT] FOLDER
#include <nlohmann/json.hpp>

#include <cmath>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "reprise_port.h"

namespace {

class Ising {
 public:
  Ising(int width, int height, double beta, unsigned seed)
      : width_(width),
        spins_(width * height, 1),
        roots_(spins_.size()),
        opens_(1 - std::exp(-2 * beta)),
        random_(seed) {}

  // Returns the energy for one site, before the sweep.
  double sweep() {
    const int sites = static_cast<int>(spins_.size());
    std::iota(roots_.begin(), roots_.end(), 0);
    int energy = 0;
    for (int site = 0; site < sites; ++site) {
      for (const int other :
           {site - site % width_ + (site + 1) % width_, (site + width_) % sites}) {
        energy -= spins_[site] * spins_[other];
        if (spins_[site] != spins_[other] || !opens_(random_)) continue;
        const int a = root(site);
        const int b = root(other);
        roots_[std::max(a, b)] = std::min(a, b);
      }
    }
    for (int site = 0; site < sites; ++site) {
      spins_[site] = root(site) < site ? spins_[root(site)] : random_() % 2 == 0 ? 1 : -1;
    }
    return static_cast<double>(energy) / sites;
  }

 private:
  int root(int site) {
    while (roots_[site] != site) site = roots_[site] = roots_[roots_[site]];
    return site;
  }

  int width_;
  std::vector<int> spins_;
  std::vector<int> roots_;
  std::bernoulli_distribution opens_;
  std::mt19937 random_;
};

void write_scalar(const std::filesystem::path& path, double value) {
  const std::string header = "{'descr': '<f8', 'fortran_order': False, 'shape': ()}\n";
  std::ofstream file(path, std::ios::binary);
  file << "\x93NUMPY\x01" << '\0' << static_cast<char>(header.size()) << '\0' << header;
  file.write(reinterpret_cast<const char*>(&value), sizeof value);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string fault = argc > 2 ? argv[1] : "";
  const std::filesystem::path folder = argv[argc - 1];
  const auto params = nlohmann::json::parse(std::ifstream(folder / "params.json"));
  const std::string dims = params.at("dims");
  if (params.at("model") != "ising" || dims.find(',') != dims.rfind(','))
    return REPRISE_UNSUPPORTED;

  const double beta = params.at("beta").get<double>() * (fault == "too-cold" ? 1.02 : 1);
  const int sweeps = params.at("sweeps").get<int>() / (fault == "fewer-samples" ? 200 : 1);
  Ising ising(std::stoi(dims), std::stoi(dims.substr(dims.find(',') + 1)), beta,
              fault == "ignores-the-seed" ? 1 : params.at("seed").get<unsigned>());
  for (int sweep = 0; sweep < params.at("warmup"); ++sweep) ising.sweep();
  double energy = 0;
  for (int sweep = 0; sweep < sweeps; ++sweep) energy += ising.sweep() / sweeps;
  write_scalar(folder / "outputs" / "energy.npy", energy);
}
