// What is estimated from an ensemble's moments, and what its field asks of the noises.
#pragma once

#include "reference/spin/model.hpp"
#include "reference/support/estimate.hpp"

namespace reprise::spin {

// The mean projections over these batches, which are in rising order, with their standard errors.
// `moments` is (all batches, times), and the result (the members that have any of them, times, 3).
std::vector<Estimate> mean_projections(const Ensemble& ensemble, std::span<const Moments> moments,
                                       std::int64_t times, std::span<const std::int64_t> batches);

// Of one projection of one member. Each is the largest at any time.
struct MeanErrors {
  double of_step = 0;
  double statistical = 0;
};

// From the mean_projections of a model, and of its halved(). Noise leaves a bias of first order.
std::vector<MeanErrors> errors_of_means(std::span<const Estimate> coarse,
                                        std::span<const Estimate> fine, std::int64_t times);

// How far the largest mean square of the projections is over j^2, which no state allows. NaN is
// infinitely far.
double excess_of_squares(const Model& model, std::span<const Moments> moments);

// Sets of noises have a bit for each. These are those `among` them in which the field is not
// linear, with all else held fixed.
std::uint64_t nonlinear_noises(const Model& model, std::uint64_t among = ~std::uint64_t{0});

// A field that gates a white noise more quickly than the steps go loses some of its power, as a
// step has only the mean. This is the share that is left, in the coefficient that keeps least.
double share_of_power(const Model& model, const Inputs& inputs, std::int64_t member,
                      std::size_t noise);

}  // namespace reprise::spin
