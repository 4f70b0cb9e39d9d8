/* Prints the largest gap between an export in floats and one in doubles: in range, then far outside. */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "exact.h"
#include "net.h"

int main(void)
{
    for (int is_far = 0; is_far < 2; is_far++) {
        double largest = 0;
        for (int row = 0; row < 100000; row++) {
            double x[3] = {0.99 * drand48(), 0.99 * drand48(), row % 2}, y;
            if (is_far) x[0] = sinh(60 * x[0] - 30);
            float rounded[3] = {x[0], x[1], x[2]}, answer;
            exact(x, &y);
            predict(rounded, &answer);
            if (!(fabs(answer - y) <= largest)) largest = fabs(answer - y);
        }
        printf("%g\n", largest);
    }
}
