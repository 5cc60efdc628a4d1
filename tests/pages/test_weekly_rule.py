def test_the_weekly_chart_states_its_rule(client, db):
    assert "The 10 best liked of the 20 films" in client.get("/weekly/").text
