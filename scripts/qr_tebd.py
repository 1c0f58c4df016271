"""A peer of reprise.tebd in PyTorch: real time, with two QR decompositions in place of each SVD.

The method is that of Unfried, Hauschild and Pollmann, Phys. Rev. B 107, 155133 (2023). The bonds of
a layer are one batch, so all are padded to the widest. It runs on the device of its arguments.
"""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import pad

# Schmidt values come from their squares, so smaller ones are rounding.
CUTOFF = 1e-7


@dataclass
class Chain:
    tensors: Tensor
    """(sites, width, d, width), each a right isometry."""
    bonds: Tensor
    """(sites, width, width): the matrix left of each site, with the Schmidt values in it."""

    def widen(self, width: int) -> None:
        if (more := width - self.bonds.shape[-1]) > 0:
            self.tensors = pad(self.tensors, (0, more, 0, 0, 0, more))
            self.bonds = pad(self.bonds, (0, more, 0, more))

    def pairs(self, first: slice, second: slice) -> Tensor:
        """B_i B_(i+1), as (bonds, width, d^2, width)."""
        left, right = self.tensors[first].flatten(1, 2), self.tensors[second].flatten(2)
        width = self.bonds.shape[-1]
        return (left @ right).reshape(len(left), width, -1, width)

    def expectations(self, terms: Tensor) -> Tensor:
        """Of a d^2 x d^2 matrix on each bond."""
        pairs = self.pairs(slice(0, -1), slice(1, None))
        theta = (self.bonds[:-1] @ pairs.flatten(2)).view_as(pairs)
        return torch.einsum("blsr,bst,bltr->b", theta.conj(), terms, theta).real


def update(chain: Chain, gates: Tensor, parity: int, chi: int, always_expand: bool) -> None:
    first, second = slice(parity, -1, 2), slice(parity + 1, None, 2)
    count, width, d, _ = chain.tensors[second].shape
    if count == 0:
        return
    c = torch.einsum("bst,bltr->blsr", gates[parity::2], chain.pairs(first, second))
    theta = (chain.bonds[first] @ c.flatten(2)).reshape(count, width * d, d * width)

    # A guess Y at theta's rows: the old B, and to expand it, the heaviest rows of theta.
    expands = always_expand or width < chi
    guess = chain.tensors[second].flatten(2)
    if expands:
        rows = min(d * width, chi + max(chi // 10, 2))
        guess = torch.cat([guess, theta], 1)
        heaviest = torch.linalg.vector_norm(guess, dim=2).topk(rows).indices
        guess = torch.take_along_dim(guess, heaviest[..., None], 1)

    # theta Y^H = Q R, and Q^H theta = L B.
    q = torch.linalg.qr(theta @ guess.mH).Q
    basis, upper = torch.linalg.qr(theta.mH @ q)
    bond = upper.mH
    if expands:
        # L^H L = V S^2 V^H, cut to chi values.
        squares, v = torch.linalg.eigh(upper @ bond)
        squares, v = squares.flip(1)[:, :chi], v.flip(2)[..., :chi]
        stays = squares > CUTOFF**2 * squares[:, :1]
        kept = max(width, int(stays.sum(1).max()))
        basis = basis @ (v * stays[:, None])[..., :kept]
        bond = torch.diag_embed((squares * stays)[:, :kept].sqrt()).to(basis.dtype)

    # B_i = C B_(i+1)^H, so no Schmidt value is divided by.
    norm = torch.linalg.matrix_norm(bond, keepdim=True)
    left = c.reshape(theta.shape) @ basis / norm
    chain.widen(bond.shape[-1])
    chain.tensors[first, :width] = left.unflatten(1, (width, d))
    chain.tensors[second, ..., :width] = basis.mH.unflatten(2, (d, width))
    chain.bonds[second] = bond / norm


def evolve(
    terms: Tensor, start: Tensor, dt: float, steps: int, chi: int, always_expand: bool = True
) -> Chain:
    """Second-order steps of `terms`, (sites - 1, d^2, d^2), from the product state (sites, d).

    Without `always_expand`, the eigenvalue problem is left out once the bonds have reached chi.
    """
    tensors = start.to(torch.complex128, copy=True)[:, None, :, None]
    chain = Chain(tensors, tensors.new_ones(len(start), 1, 1))
    half, whole = (torch.linalg.matrix_exp(-1j * time * terms) for time in (dt / 2, dt))
    for step in range(steps):
        update(chain, whole if step > 0 else half, 0, chi, always_expand)
        update(chain, whole, 1, chi, always_expand)
    update(chain, half, 0, chi, always_expand)
    return chain
