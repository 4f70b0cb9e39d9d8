% Prints a line of JSON for each exported function that is called below.
warning('off', 'nntop:label');
warning('error', 'Octave:function-name-clash');

function answer(net, typed, coded, has_classes)
  outputs = net(coded);
  assert(net(typed), outputs(1:end - 1, :), -1e-12);
  assert(size(net(coded([], :))), [0, columns(outputs)]);
  cells = arrayfun(@(x) sprintf('%.17g', x), outputs, 'UniformOutput', false);
  if has_classes
    [~, labels] = net(coded);
    cells(:, 1) = cellfun(@jsonencode, labels, 'UniformOutput', false);
  end
  lines = arrayfun(@(row) strjoin(cells(row, :), ', '), 1:rows(cells), 'UniformOutput', false);
  printf('[[%s]]\n', strjoin(lines, '], ['));
end

