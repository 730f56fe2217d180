"""Is a dataset a fair test?"""
