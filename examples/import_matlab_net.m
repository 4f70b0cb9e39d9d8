% Writes the MATLAB network `net` to net.json, for `nntop train DATA --init net.json --scale none`.
%
% fitnet, feedforwardnet and patternnet put mapminmax around their layers. This folds that scaling
% into the first and last layers, so that the weights work on raw values. docs/matlab.md has the
% limits, and the commands to run next.

count = net.numLayers;
W = {net.IW{1, 1}};
for k = 2:count, W{k} = net.LW{k, k - 1}; end
b = net.b;

% The first layer saw (x - xoffset) .* gain + ymin.
at = strcmp(net.inputs{1}.processFcns, 'mapminmax');
if any(at)
    s = net.inputs{1}.processSettings{at};
    b{1} = b{1} + W{1} * (s.ymin - s.xoffset .* s.gain);
    W{1} = W{1} .* s.gain';
end

% The answer was (a - ymin) ./ gain + xoffset.
at = strcmp(net.outputs{count}.processFcns, 'mapminmax');
if any(at)
    assert(strcmp(net.layers{count}.transferFcn, 'purelin'));
    s = net.outputs{count}.processSettings{at};
    b{count} = (b{count} - s.ymin) ./ s.gain + s.xoffset;
    W{count} = W{count} ./ s.gain;
end

% Written out here, because jsonencode flattens a matrix of one row or column.
list = @(items) ['[' strjoin(items(:)', ', ') ']'];
vector = @(v) list(arrayfun(@(w) sprintf('%.17g', w), v, 'UniformOutput', false));
layers = {};
for k = 1:count
    units = cellfun(vector, num2cell(W{k}, 2), 'UniformOutput', false);
    layers{k} = sprintf('{"activation": "%s", "weights": %s, "biases": %s}', ...
        net.layers{k}.transferFcn, list(units), vector(b{k}));
end
file = fopen('net.json', 'w');
fprintf(file, '{"layers": %s}\n', list(layers));
fclose(file);
