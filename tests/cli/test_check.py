def test_check_passes_a_sound_learner_from_a_file(cli, toys):
    run = cli("check", "knn", "--plugin", toys)
    assert run.status == 0
    assert "passed   label-spellings" in run.out


def test_check_explains_a_failure_once_with_the_plugins_traceback(cli, toys):
    run = cli("check", "rogue", "--plugin", toys)
    assert run.status == 1
    assert run.out.count("Remedy:") == 1
    assert 'toy_plugin.py", line' in run.out
    assert "battery.py" not in run.out
