% Gives the same four rows to net.m in every form that it takes, and prints a line for each.
warning('error', 'nntop:label');
rooms = {1; 2; '3'; '4+'};
forms = {
    [1, 1, 1; 1, 2, 0; 1, 3, 0; 1, -1001, 1];
    [{1; 1; 1; 1}, rooms, {true; false; 0; 'TRUE'}];
    struct('heated', {true; false; false; true}, 'rooms', rooms, 'x', 1);
    struct('heated', [true; false; false; true], 'rooms', {rooms}, 'x', [1; 1; 1; 1]);
};
for at = 1:numel(forms)
  printf('%.0f ', net(forms{at}));
  printf('\n');
end
fail('net([1, 0, 1])', 'no label');
