from argparse import Namespace

from annotate.operations.data_folder import prepare_data_folder
from frontend.demo.studies import finished_demo, next_round_demo, open_demo
from frontend.management.serving import ServingCommand


class Command(ServingCommand):
    def run(self, options: Namespace) -> None:
        listener = self.listen(options)
        prepare_data_folder()
        self.say("The example is model-written, with planted mistakes. It is not medical advice.")
        study = open_demo()
        next_round_demo(finished_demo(study))
        self.say("Open the first link to see a finished report, or another to try reviewing.")
        self.serve(listener, options.host, study)
