% Run it beside filter.toml. The JSON goes through a file, because system() mixes messages into
% the output.
while true
    status = system('simscout ask filter.toml > trial.json');
    if status ~= 0, break, end
    trial = jsondecode(fileread('trial.json'));
    p = trial.parameters;
    for corner = fieldnames(trial.corners)'
        drift = trial.corners.(corner{1}).drift;
        trial.metrics.(corner{1}).bw = 1 / (6.2832 * p.r * drift * p.c);
    end
    file = fopen('trial.json', 'w');
    fprintf(file, '%s', jsonencode(trial));
    fclose(file);
    assert(any(system('simscout tell filter.toml trial.json') == [0 4]));
end
assert(status == 4);
