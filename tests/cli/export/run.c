/* Prints a line of JSON for each exported function that calls.h names. */

#include <math.h>
#include <stdio.h>

typedef void Net(const double *inputs, double *outputs);

static void print_text(const char *text)
{
    putchar('"');
    for (; *text; text++) printf(*text == '"' || *text == '\\' ? "\\%c" : "%c", *text);
    putchar('"');
}

static void run(Net *net, const double *cells, int rows, int in, int out, const char *const *labels)
{
    for (int row = 0; row < rows; row++) {
        double answer[out];
        net(cells + row * in, answer);
        printf(row ? "], [" : "[[");
        if (labels) print_text(labels[(int)answer[0]]);
        for (int k = !!labels; k < out; k++) printf(k ? ", %.17g" : "%.17g", answer[k]);
    }
    puts("]]");
}

int main(void)
{
#include "calls.h"
}
