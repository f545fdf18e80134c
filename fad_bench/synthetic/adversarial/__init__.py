"""What the adversarial attacks share: edge flips, surrogates, gradients and a cache."""
