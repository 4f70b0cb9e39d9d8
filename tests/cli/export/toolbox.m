% A fitnet as MATLAB holds and computes it. Prints its predictions, and runs the recipe on it.
x = [100 + 50 * sin(1:40); 0.01 * cos(3 * (1:40)); sqrt(1:40) - 9];
t = x(1, :) .* x(3, :) / 50;
save('-v7', 'data.mat', 'x', 't');

range = @(v) struct('xoffset', min(v, [], 2), 'gain', 2 ./ (max(v, [], 2) - min(v, [], 2)), 'ymin', -1);
steps = @(v) struct('processFcns', {{'removeconstantrows', 'mapminmax'}}, ...
                    'processSettings', {{struct(), range(v)}});
net.numLayers = 3;
net.inputs = {steps(x)};
net.outputs = {[], [], steps(t)};
net.IW = {reshape(sin(1:12), 4, 3)};
net.LW = {[], []; reshape(cos(1:4), 1, 4), []; [], 1.7};
net.b = {cos(5:8)'; 0.3; -0.2};
net.layers = cellfun(@(f) struct('transferFcn', f), {'tansig', 'logsig', 'purelin'}, 'UniformOutput', false);

[from, to] = deal(range(x), range(t));
a = tanh(net.IW{1} * ((x - from.xoffset) .* from.gain + from.ymin) + net.b{1});
a = 1 ./ (1 + exp(-(net.LW{2, 1} * a + net.b{2})));
a = net.LW{3, 2} * a + net.b{3};
printf('t\n');
printf('%.17g\n', (a - to.ymin) ./ to.gain + to.xoffset);

recipe
