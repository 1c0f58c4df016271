// A condensate through its stages: the course, which is the same on both processors, and the serial
// calls. T is double for imaginary time, and std::complex<double> for real time.
#pragma once

#include <optional>

#include "reference/gpe/serial.hpp"

namespace reprise::gpe {

// The start, and then the end of each stage.
inline constexpr int rows = Schedule::stages + 1;

struct Protocol {
  // How many times the sizes are recorded.
  std::int64_t records() const {
    return record_stride == 0 ? 0 : (schedule.total() - schedule.end_of(1)) / record_stride;
  }

  Model model;
  Schedule schedule;
  // In imaginary time, it stops once mu changes by less than this share in a unit of time.
  std::optional<double> tolerance;
  std::int64_t record_stride = 0;  // Steps between sizes, after the first stage. 0 for none.
};

struct Row {
  double norm = 1;  // What psi was last divided by.
  Integrals integrals;
};

// A row as the published programs print it.
struct Stage {
  Row row;
  Energies printed;  // In real time, these leave out the flow.
  Energies with_flow;
  std::array<double, 3> rms{};
  double rms_r = 0;
};

struct History {
  std::array<Stage, rows> stages;
  std::vector<Squares> squares;
  std::int64_t converged_at = 0;  // The step, or 0.
};

// What an evolution writes beside psi.
struct Records {
  std::span<Row> stages;                          // `rows` of them.
  std::span<Squares> squares;                     // Protocol::records() of them.
  std::array<std::span<double>, rows> densities;  // By row. An empty one is not written.
};

// From records on the host. `converged_at` is the caller's to set.
History history_of(const Records& records, const Protocol& protocol, bool is_real_time);

// With psi and the records, this is an evolution's whole state.
struct Status {
  std::int64_t done = 0;
  std::int64_t calm_looks = 0;
  std::int64_t converged_at = 0;
  double norm = 1;  // As last fetched. Once it has overflowed, further steps are skipped.
  double mu = 0;
};

// It runs freely between stops, at which something is recorded. They depend on the step's number
// alone, so a run has the same bits however it is split. In imaginary time, psi is normalised only
// at a stop.
class Evolver {
 public:
  Evolver(const Evolver&) = delete;
  Evolver& operator=(const Evolver&) = delete;
  virtual ~Evolver() = default;

  // Normalises psi, and records it.
  void start();
  void advance(std::int64_t count);

  std::int64_t converged_at() const { return now_.converged_at; }
  // Of the whole schedule, less those that convergence skips.
  std::int64_t steps_taken() const;

  Status status();
  void resume(const Status& status);

 protected:
  // `latest` is room in the processor's own memory. Throws std::invalid_argument.
  Evolver(std::size_t points, bool is_real_time, const Records& records, const Protocol& protocol,
          Row* latest);

  // These work on psi as gpu::Condensate does.
  virtual void take_steps(std::int64_t done, std::int64_t count) = 0;
  virtual void normalise(double* norm) = 0;
  virtual void write_squares(Squares* squares) = 0;
  virtual void write_integrals(Integrals* integrals) = 0;
  virtual void write_density(double* density) = 0;
  // Between the processor's memory and the host's, once all earlier work is done.
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;

  Protocol protocol_;

 private:
  bool has_converged() const { return now_.converged_at > 0; }
  bool is_looking() const;
  std::int64_t since_ramp() const { return now_.done - protocol_.schedule.end_of(1); }
  bool is_at_multiple_of(std::int64_t stride) const;
  bool ends_a_stage() const;
  std::int64_t next_stop() const;
  void fetch_norm();
  void look_at_mu();
  void record_stages();

  bool is_real_time_;
  Records records_;
  Row* latest_;
  std::int64_t steps_ = protocol_.schedule.total();
  Status now_;
};

}  // namespace reprise::gpe

namespace reprise::reference {

// Takes psi, which need not be normalised, through all stages. Throws std::invalid_argument.
gpe::History evolve_condensate(std::span<double> psi, const gpe::Protocol& protocol);
gpe::History evolve_condensate(std::span<std::complex<double>> psi, const gpe::Protocol& protocol);

// The same in parts, with the caller's records.
template <class T>
class CondensateRun : public gpe::Evolver {
 public:
  CondensateRun(std::span<T> psi, const gpe::Records& records, const gpe::Protocol& protocol,
                gpe::FourierMaker fourier = gpe::eigen_fourier);

 private:
  void take_steps(std::int64_t done, std::int64_t count) override;
  void normalise(double* norm) override;
  void write_squares(gpe::Squares* squares) override;
  void write_integrals(gpe::Integrals* integrals) override;
  void write_density(double* density) override;
  void copy(void* to, const void* from, std::size_t bytes) override;

  gpe::Row row_;
  std::span<T> psi_;
  Condensate<T> condensate_;
};

}  // namespace reprise::reference
