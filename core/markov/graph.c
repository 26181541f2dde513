#include "core/markov/graph.h"

#include <math.h>

#include "core/markov/operations.h"

dd markov_moves(const markov_chain *chain) {
    dd_forest *f = chain->forest;
    return dd_unless(f, chain->matrix, dd_identity(f, 0, f->bits));
}

// The moves that stay share most of their nodes with all the set's moves, so the difference is
// quick. A layout needs them too, and the forest remembers them.
dd markov_leaving(const markov_chain *chain, dd set) {
    dd_forest *f = chain->forest;
    const dd moves = markov_moves(chain);
    return dd_unless(f, dd_and(f, set, moves), dd_within(f, moves, set));
}

bool markov_is_entered(const markov_chain *chain, dd set) {
    dd_forest *f = chain->forest;
    const dd outside = dd_unless(f, chain->states, set);
    if (outside == DD_ZERO)
        return false;
    const dd before = dd_image(f, set, dd_support(f, chain->matrix), DD_BACKWARD);
    return dd_and(f, outside, before) != DD_ZERO;
}

dd markov_reaching(const markov_chain *chain, dd through, dd goal) {
    dd_forest *f = chain->forest;
    return dd_closure(f, goal, dd_and(f, through, dd_support(f, chain->matrix)), DD_BACKWARD);
}

markov_partition markov_partition_until(const markov_chain *chain, dd hold, dd target) {
    dd_forest *f = chain->forest;
    const dd waiting = dd_unless(f, hold, target);
    const dd possible = markov_reaching(chain, waiting, target);
    const dd risky = markov_reaching(chain, waiting, dd_unless(f, chain->states, possible));
    return (markov_partition){dd_and(f, possible, risky), dd_unless(f, possible, risky)};
}

markov_partition markov_partition_reward(const markov_chain *chain, dd reward, dd target) {
    dd_forest *f = chain->forest;
    const dd finite = markov_partition_until(chain, chain->states, target).certain;
    const dd waiting = dd_unless(f, finite, target);
    return (markov_partition){
        markov_reaching(chain, waiting, dd_and(f, waiting, dd_support(f, reward))),
        dd_unless(f, chain->states, finite)};
}

markov_partition markov_partition_steps(const markov_chain *chain, dd hold, dd target,
                                        double steps) {
    dd_forest *f = chain->forest;
    dd possible = target, certain = target;
    bool grew = true;
    for (int64_t step = 0; (double)step < steps && grew && !f->exhausted; step++) {
        const dd before[] = {possible, certain};
        const dd hopeful = dd_image(f, possible, chain->matrix, DD_BACKWARD);
        const dd risky = dd_image(f, dd_unless(f, DD_ONE, certain), chain->matrix, DD_BACKWARD);
        possible = dd_or(f, target, dd_and(f, hold, hopeful));
        certain = dd_or(f, target, dd_unless(f, hold, risky));
        grew = possible != before[0] || certain != before[1];
    }
    return (markov_partition){dd_unless(f, possible, certain), certain};
}

// The sets soon repeat, and Brent's search for the cycle then skips its whole turns.
dd markov_reaching_exactly(const markov_chain *chain, dd through, dd goal, double steps) {
    dd_forest *f = chain->forest;
    dd set = goal, earlier = goal;
    for (int64_t period = 1, limit = 1; steps > 0 && !f->exhausted; period++) {
        set = dd_and(f, through, dd_image(f, set, chain->matrix, DD_BACKWARD));
        steps--;
        if (set == earlier)
            steps = fmod(steps, (double)period);
        if (period == limit) {
            earlier = set;
            limit *= 2;
            period = 0;
        }
    }
    return set;
}

// A state lies in a bottom component if all that it reaches reach it. If not, what it reaches and
// cannot return from is the place to look next.
dd markov_next_component(const markov_chain *chain, dd *candidates) {
    dd_forest *f = chain->forest;
    const dd steps = dd_support(f, chain->matrix);
    for (dd region = *candidates; region != DD_ZERO && !f->exhausted;) {
        const dd state = dd_first(f, region);
        const dd ahead = dd_closure(f, state, steps, DD_FORWARD);
        const dd behind = dd_closure(f, state, steps, DD_BACKWARD);
        *candidates = dd_unless(f, *candidates, behind);
        region = dd_unless(f, ahead, behind);
        if (region == DD_ZERO)
            return ahead;
    }
    return DD_ZERO;
}
