#include "reference/gpe/evolution.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include "reference/gpe/parts.hpp"
#include "reference/support/scalar.hpp"

namespace reprise::gpe {
namespace {

using std::int64_t;

// Steps between looks at mu. A converged run still takes its last ones, so that a check of the late
// steps has something to check.
constexpr int64_t look_stride = 20;
// mu is also still for a moment where it turns.
constexpr int64_t calm_looks_needed = 2;

}  // namespace

History history_of(const Records& records, const Protocol& protocol, bool is_real_time) {
  History history{.squares = {records.squares.begin(), records.squares.end()}};
  for (int index = 0; Stage & stage : history.stages) {
    const Couplings couplings = protocol.schedule.at(protocol.schedule.end_of(index));
    stage.row = records.stages[index++];
    const Integrals& integrals = stage.row.integrals;
    stage.with_flow = energies_of(protocol.model, integrals, couplings, Flow::included);
    stage.printed = is_real_time ? energies_of(protocol.model, integrals, couplings, Flow::left_out)
                                 : stage.with_flow;
    for (int a = 0; a < 3; ++a) stage.rms[a] = std::sqrt(integrals.squares[a]);
    stage.rms_r = std::hypot(stage.rms[0], stage.rms[1], stage.rms[2]);
  }
  return history;
}

Evolver::Evolver(std::size_t points, bool is_real_time, const Records& records,
                 const Protocol& protocol, Row* latest)
    : protocol_(protocol), is_real_time_(is_real_time), records_(records), latest_(latest) {
  const auto fits = [&](std::span<double> density) {
    return density.empty() || density.size() == points;
  };
  if (static_cast<int64_t>(points) != protocol.model.points() ||
      !std::ranges::all_of(records.densities, fits))
    throw std::invalid_argument("psi and each density need a value for each point");
  if (records.stages.size() != rows || std::ssize(records.squares) != protocol.records())
    throw std::invalid_argument("the records do not fit the protocol");
  if (is_real_time && protocol.tolerance)
    throw std::invalid_argument("a tolerance applies only to imaginary time");
}

void Evolver::start() {
  now_ = {};
  normalise(&latest_->norm);
  record_stages();
}

void Evolver::advance(int64_t count) {
  if (now_.done + count > steps_)
    throw std::invalid_argument("those steps are not in the schedule");
  for (const int64_t end = now_.done + count; now_.done < end;) {
    const bool is_held = has_converged() && now_.done < steps_ - look_stride;
    const int64_t stop = std::min(end, next_stop());
    if (!is_held && std::isfinite(now_.norm)) take_steps(now_.done, stop - now_.done);
    now_.done = stop;

    const bool records = !records_.squares.empty() && is_at_multiple_of(protocol_.record_stride);
    const bool looks = is_looking() && is_at_multiple_of(look_stride);
    if (!is_held && (ends_a_stage() || looks || (records && !is_real_time_)))
      normalise(&latest_->norm);
    if (looks) look_at_mu();
    if (records) write_squares(&records_.squares[since_ramp() / protocol_.record_stride - 1]);
    if (ends_a_stage()) record_stages();
  }
}

int64_t Evolver::steps_taken() const {
  return has_converged() ? std::min(steps_, now_.converged_at + look_stride) : steps_;
}

Status Evolver::status() {
  fetch_norm();
  return now_;
}

void Evolver::resume(const Status& status) {
  now_ = status;
  copy(&latest_->norm, &now_.norm, sizeof now_.norm);
}

bool Evolver::is_looking() const {
  return protocol_.tolerance && !has_converged() && std::isfinite(now_.norm);
}

bool Evolver::is_at_multiple_of(int64_t stride) const {
  return since_ramp() > 0 && since_ramp() % stride == 0;
}

bool Evolver::ends_a_stage() const {
  return since_ramp() == 0 || now_.done == protocol_.schedule.end_of(2) || now_.done == steps_;
}

int64_t Evolver::next_stop() const {
  if (since_ramp() < 0) return protocol_.schedule.end_of(1);
  int64_t stop = steps_;
  const auto consider = [&](int64_t step) {
    stop = step > now_.done ? std::min(stop, step) : stop;
  };
  const auto next_multiple = [&](int64_t stride) {
    return now_.done + stride - since_ramp() % stride;
  };
  consider(protocol_.schedule.end_of(2));
  if (!records_.squares.empty()) consider(next_multiple(protocol_.record_stride));
  if (is_looking()) consider(next_multiple(look_stride));
  if (has_converged()) consider(steps_ - look_stride);
  return stop;
}

void Evolver::fetch_norm() {
  copy(&now_.norm, &latest_->norm, sizeof now_.norm);
}

// A step shrinks the state by exp(-mu tau), which gives mu for nothing.
void Evolver::look_at_mu() {
  fetch_norm();
  const double tau = protocol_.model.time_step;
  const double mu = -std::log(now_.norm) / tau;
  const bool is_calm =
      std::abs(mu - now_.mu) <= *protocol_.tolerance * std::abs(mu) * look_stride * tau;
  now_.calm_looks = is_calm ? now_.calm_looks + 1 : 0;
  now_.mu = mu;
  if (now_.calm_looks == calm_looks_needed) now_.converged_at = now_.done;
}

// A stage of no steps ends together with the one before it.
void Evolver::record_stages() {
  write_integrals(&latest_->integrals);
  fetch_norm();
  for (int row = 0; row < rows; ++row) {
    if (protocol_.schedule.end_of(row) != now_.done) continue;
    copy(&records_.stages[row], latest_, sizeof(Row));
    if (!records_.densities[row].empty()) write_density(records_.densities[row].data());
  }
}

}  // namespace reprise::gpe

namespace reprise::reference {
namespace {

template <class T>
gpe::History evolve_whole(std::span<T> psi, const gpe::Protocol& protocol) {
  std::array<gpe::Row, gpe::rows> stages;
  std::vector<gpe::Squares> squares(protocol.records());
  CondensateRun<T> run(psi, {stages, squares}, protocol);
  run.start();
  run.advance(protocol.schedule.total());
  gpe::History history = gpe::history_of({stages, squares}, protocol, is_complex_v<T>);
  history.converged_at = run.converged_at();
  return history;
}

}  // namespace

template <class T>
CondensateRun<T>::CondensateRun(std::span<T> psi, const gpe::Records& records,
                                const gpe::Protocol& protocol, gpe::FourierMaker fourier)
    : Evolver(psi.size(), is_complex_v<T>, records, protocol, &row_),
      psi_(psi),
      condensate_(protocol.model, std::move(fourier)) {}

template <class T>
void CondensateRun<T>::take_steps(std::int64_t done, std::int64_t count) {
  for (std::int64_t step = done + 1; step <= done + count; ++step) {
    if (!is_complex_v<T> && !std::isfinite(condensate_.normalise(psi_))) return;
    condensate_.step(psi_, protocol_.schedule.at(step));
  }
}

template <class T>
void CondensateRun<T>::normalise(double* norm) {
  *norm = condensate_.normalise(psi_);
}

template <class T>
void CondensateRun<T>::write_squares(gpe::Squares* squares) {
  *squares = gpe::squares_of(psi_, protocol_.model);
}

template <class T>
void CondensateRun<T>::write_integrals(gpe::Integrals* integrals) {
  *integrals = condensate_.integrals(psi_);
}

template <class T>
void CondensateRun<T>::write_density(double* density) {
  gpe::in_parts(protocol_.model, std::ssize(psi_), [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t p = first; p < end; ++p) density[p] = std::norm(psi_[p]);
  });
}

template <class T>
void CondensateRun<T>::copy(void* to, const void* from, std::size_t bytes) {
  std::memcpy(to, from, bytes);
}

template class CondensateRun<double>;
template class CondensateRun<std::complex<double>>;

gpe::History evolve_condensate(std::span<double> psi, const gpe::Protocol& protocol) {
  return evolve_whole(psi, protocol);
}

gpe::History evolve_condensate(std::span<std::complex<double>> psi, const gpe::Protocol& protocol) {
  return evolve_whole(psi, protocol);
}

}  // namespace reprise::reference
